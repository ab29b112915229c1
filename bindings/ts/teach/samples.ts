import { ShapeError, ValueError } from "../errors.js";
import { fromImageData, type Pixels } from "../io/image.js";
import { codeOf, exactType } from "../network/samples.js";
import { describe, refuse } from "../options.js";
import { core } from "../runtime/core.js";
import { type Arena, scratch } from "../runtime/heap.js";
import { formatShape, largestFloat32, sizeOf, type Tensor, toTensor } from "../tensor.js";
import type { Point, SampleKind } from "./types.js";

export const kinds: readonly SampleKind[] = ["series", "stroke", "image", "vector"];

export const imageSide = 28;
// Shows both black and white ink on a transparent canvas.
const greyBackground = 128;

const mostChannels = { series: 512, image: 16, vector: 4096 };
const mostValuesInSample = 2 ** 24;

/** Of a checked sample. All those of one classifier have as many, but for grey images among colour ones. */
export const channelsOf = (kind: SampleKind, { shape }: Tensor) => (kind === "stroke" ? 1 : (shape[0] as number));

export function requireChannels(kind: SampleKind, sample: Tensor, expected: number): void {
  const given = channelsOf(kind, sample);
  const areGreyAndColour = kind === "image" && [given, expected].every((count) => count === 1 || count === 3);
  if (given === expected || areGreyAndColour || kind === "stroke") return;
  const hint =
    kind === "series" && sample.shape[1] === expected ? " A series is [channels, steps], so transpose it." : "";
  throw new ShapeError(
    `sample has ${given} ${kind === "vector" ? "values" : "channels"}, but this classifier's examples have ${expected}.${hint}`,
  );
}

const isUsable = (value: unknown) => typeof value === "number" && Math.abs(value) <= largestFloat32;

function readStrokes(sample: unknown): Tensor {
  if (!Array.isArray(sample)) refuse("sample", sample, "an array of { x, y }, or a list of those");
  const hasSeveral = Array.isArray(sample[0]);
  const values: number[] = [];
  for (const [k, stroke] of (hasSeveral ? sample : [sample]).entries()) {
    const name = hasSeveral ? `sample[${k}]` : "sample";
    if (!Array.isArray(stroke)) refuse(name, stroke, "an array of { x, y }");
    for (const [i, point] of (stroke as Point[]).entries()) {
      if (typeof point !== "object" || point === null) refuse(`${name}[${i}]`, point, "a point, { x, y }");
      for (const axis of ["x", "y"] as const)
        if (!isUsable(point[axis])) refuse(`${name}[${i}].${axis}`, point[axis], "a finite number");
      values.push(point.x, point.y, k);
    }
  }
  if (values.length === 0) throw new ShapeError("sample is empty, but a stroke needs at least one point.");
  return { shape: [values.length / 3, 3], data: Float64Array.from(values) };
}

export function requireFinite({ shape, data }: Tensor): void {
  for (let i = 0; i < data.length; i++) {
    if (Math.abs(data[i] as number) <= largestFloat32) continue;
    const position = shape.map((size, axis) => Math.floor(i / sizeOf(shape.slice(axis + 1))) % size);
    throw new ValueError(
      `sample${formatShape(position)} is ${describe(data[i])}, but every value must be finite and within ±3.4e38.`,
    );
  }
}

const layouts = {
  series: [2, "[channels, steps]"],
  image: [3, "an ImageData, [rows, cols] or [channels, rows, cols]"],
  vector: [1, "a list of numbers"],
} as const;

/** Checks a user's sample, and gives it all its axes. The data may still be the user's own. */
export function readSample(kind: SampleKind, sample: unknown): Tensor {
  if (kind === "stroke") return readStrokes(sample);
  if (kind === "image" && typeof sample === "object" && sample !== null && "width" in sample)
    return fromImageData(sample as Pixels, { shape: [3, imageSide, imageSide], background: greyBackground });
  const tensor = toTensor(sample, "sample");
  const [axes, layout] = layouts[kind];
  const { data } = tensor;
  if (data.length === 0) throw new ShapeError(`sample is empty, but it must be ${layout}.`);
  const shape = tensor.shape.length === axes - 1 ? [1, ...tensor.shape] : [...tensor.shape];
  if (shape.length !== axes || (shape[0] as number) > mostChannels[kind] || data.length > mostValuesInSample) {
    const limit = `at most ${mostChannels[kind]} ${kind === "vector" ? "of them" : "channels and 2^24 values"}`;
    throw new ShapeError(`sample has shape ${formatShape(tensor.shape)}, but it must be ${layout}, with ${limit}.`);
  }
  requireFinite(tensor);
  return { shape, data };
}

/** Copies samples into the heap, and returns the table by which the core finds them. */
export function placeSamples(arena: Arena, samples: Tensor[], labels: number[] = []): number {
  const table = samples.flatMap(({ shape, data }, i) => {
    const type = exactType(data);
    return [arena.put(type, data, "The examples"), codeOf(type), ...[1, 1, ...shape].slice(-3), labels[i] ?? 0];
  });
  return arena.put("i32", Int32Array.from(table), "The examples");
}

/** A sample at the one size that a classifier works at, as `[channels, places]`. */
export function shaped(
  form: { kind: SampleKind; channels: number; places: number },
  sample: Tensor,
): Tensor<Float64Array> {
  try {
    return core().shapeSample(form, placeSamples(scratch, [sample]));
  } finally {
    scratch.release();
  }
}

/** A copy to keep, in the smallest type that holds it. Of a large image, only what the classifier looks at. */
export function keep(kind: SampleKind, sample: Tensor): Tensor {
  const channels = channelsOf(kind, sample);
  const places = imageSide ** 2;
  const isReduced = kind === "image" && sample.data.length > 4 * channels * places;
  const { data } = isReduced ? shaped({ kind, channels, places }, sample) : sample;
  const shape = isReduced ? [channels, imageSide, imageSide] : sample.shape;
  let [areBytes, areFloats] = [true, true];
  for (let i = 0; i < data.length && areFloats; i++) {
    const value = data[i] as number;
    areBytes &&= value === (value & 255);
    areFloats = value === Math.fround(value);
  }
  return { shape, data: areBytes ? new Uint8Array(data) : areFloats ? new Float32Array(data) : new Float64Array(data) };
}
