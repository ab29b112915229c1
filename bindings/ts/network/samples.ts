import { type Batch, requireSameCount, toBatch } from "../batch.js";
import type { Raw } from "../runtime/core.js";
import type { Arena } from "../runtime/heap.js";
import { type NumberArray, sizeOf, type Tensor, toTensor } from "../tensor.js";
import type { Shape } from "./types.js";

/** The shapes of one sample's input and target. A classifier's target is one number. */
export interface SampleShapes {
  input: Shape;
  target: Shape;
  classifies: boolean;
}

// In the order of the core's Values::Type.
const valueTypes = ["u8", "f32", "f64"] as const;
export type ValueType = (typeof valueTypes)[number];
export const codeOf = (type: ValueType) => valueTypes.indexOf(type);

/** The arguments that stand for samples in a call to the core. */
export type PlacedSamples = [count: number, x: number, xType: number, y: number, yType: number];

/** The narrowest type in the heap that holds any value of this array. */
export function exactType(data: NumberArray): ValueType {
  const name = data[Symbol.toStringTag];
  if (data.BYTES_PER_ELEMENT === 1) return name === "Int8Array" ? "f32" : "u8";
  return data.BYTES_PER_ELEMENT === 2 || name === "Float32Array" ? "f32" : "f64";
}

// Up to so many values, doubles cost less than finding out whether they are needed.
const fewValues = 2 ** 16;
const probedSamples = 32;
// Float32 resolves a difference of this share of a value to one part in 16,000.
const resolvedShare = 2 ** -10;

/** Whether some element mostly differs between samples by only a tiny share of its size. */
function hasLargeOffset({ data, count }: Batch): boolean {
  const size = data.length / count;
  const stride = Math.ceil(count / probedSamples) * size;
  for (let i = 0; i < size; i++) {
    let votes = 0;
    for (let at = i + stride; at < data.length; at += stride) {
      const step = Math.abs((data[at] as number) - (data[at - stride] as number));
      if (step > 0) votes += step < resolvedShare * Math.abs(data[at] as number) ? 1 : -1;
    }
    if (votes > 0) return true;
  }
  return false;
}

/** A large batch that stays in the heap takes half the room as float32, wherever that loses nothing that matters. */
export function typeToHold(batch: Batch): ValueType {
  const type = exactType(batch.data);
  const isLarge = batch.data.length > fewValues && batch.count >= probedSamples;
  return type === "f64" && isLarge && !hasLargeOffset(batch) ? "f32" : type;
}

/** Many nested samples are read as float32 straight away, if a few of them show that this is enough. */
export function inputsOf(x: unknown, shapes: SampleShapes, name = "x"): Batch {
  const read = (samples: unknown, Flat?: Float32ArrayConstructor) =>
    toBatch(samples, shapes.input, name, "this network", Flat ?? Float64Array);
  const size = sizeOf(shapes.input);
  const isLarge = Array.isArray(x) && x.length >= probedSamples && x.length * size > fewValues;
  // One large sample is a long list too, but of its rows.
  if (!isLarge || toTensor(x[0], `${name}[0]`).data.length !== size) return read(x);
  const rounded = read(x, Float32Array);
  const stride = Math.ceil(x.length / probedSamples);
  return hasLargeOffset(read(x.filter((_, i) => i % stride === 0))) ? read(x) : rounded;
}

// Up to an offset of so many spreads, rounding to float32 moves a value by less than 1e-5 of a spread.
const harmlessLevel = 128;

/** Inputs to be answered, and their type in the heap. Float32 is quicker to copy, where the scaling allows it. */
export function queryOf(x: unknown, shapes: SampleShapes, net: Raw.MatrixNet): [Batch, ValueType] {
  // Data that is a Float32Array already needs no call into the core to decide that.
  const mayRound =
    (x as Partial<Tensor> | undefined)?.data instanceof Float32Array || net.inputLevel() <= harmlessLevel;
  const batch = toBatch(x, shapes.input, "x", "this network", mayRound ? Float32Array : Float64Array);
  const type = exactType(batch.data);
  return [batch, type === "f64" && mayRound ? "f32" : type];
}

export function placeSamples(arena: Arena, x: unknown, y: unknown, shapes: SampleShapes, prefix = ""): PlacedSamples {
  const inputs = inputsOf(x, shapes, `${prefix}x`);
  const owner = shapes.classifies ? "a classifier, which wants one class index for each sample," : "this network";
  const targets = toBatch(y, shapes.target, `${prefix}y`, owner, Float64Array);
  requireSameCount(inputs, `${prefix}x`, targets, `${prefix}y`);
  const xType = typeToHold(inputs);
  const yType = typeToHold(targets);
  const address = arena.put(xType, inputs.data, `${prefix}x`);
  return [inputs.count, address, codeOf(xType), arena.put(yType, targets.data, `${prefix}y`), codeOf(yType)];
}
