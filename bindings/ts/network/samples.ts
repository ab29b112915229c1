import { type Batch, requireSameCount, toBatch } from "../batch.js";
import type { Arena } from "../runtime/heap.js";
import type { NumberArray } from "../tensor.js";
import type { Shape } from "./types.js";

/** The shapes of one sample's input and target. A classifier's target is one number. */
export interface SampleShapes {
  input: Shape;
  target: Shape;
  classifies: boolean;
}

/** The arguments that stand for samples in a call to the core. */
export type PlacedSamples = [count: number, x: number, isBytes: boolean, y: number];

export function isBytes(data: NumberArray): boolean {
  return data.BYTES_PER_ELEMENT === 1 && data[Symbol.toStringTag] !== "Int8Array";
}

export function inputsOf(x: unknown, shapes: SampleShapes, name = "x"): Batch {
  return toBatch(x, shapes.input, name, "this network");
}

export function placeInputs(arena: Arena, data: NumberArray, name = "x"): number {
  return arena.put(isBytes(data) ? "u8" : "f32", data, name);
}

export function placeSamples(arena: Arena, x: unknown, y: unknown, shapes: SampleShapes, prefix = ""): PlacedSamples {
  const inputs = inputsOf(x, shapes, `${prefix}x`);
  const owner = shapes.classifies ? "a classifier, which wants one class index for each sample," : "this network";
  const targets = toBatch(y, shapes.target, `${prefix}y`, owner);
  requireSameCount(inputs, `${prefix}x`, targets, `${prefix}y`);
  const address = placeInputs(arena, inputs.data, `${prefix}x`);
  return [inputs.count, address, isBytes(inputs.data), arena.put("f32", targets.data, `${prefix}y`)];
}
