import { ShapeError } from "./errors.js";
import { formatShape, type NumberArray, sizeOf, type Tensor, toTensor } from "./tensor.js";

/** Samples of a known shape. */
export interface Batch {
  data: NumberArray;
  count: number;
  /** The user passed one sample without the axis that counts them. */
  single: boolean;
}

function endsWith(shape: readonly number[], tail: readonly number[]): boolean {
  const extra = shape.length - tail.length;
  for (let i = 0; i < tail.length; i++) if (shape[extra + i] !== tail[i]) return false;
  return true;
}

/** Takes [n, ...sample] or one sample. Where a sample is one number, a plain vector is a batch. */
export function toBatch(
  value: unknown,
  sample: readonly number[],
  name: string,
  owner: string,
  Flat: Float32ArrayConstructor | Float64ArrayConstructor = Float32Array,
): Batch {
  const { shape, data } = toTensor(value, name, Flat);
  const extra = shape.length - sample.length;
  if (extra === 0 && endsWith(shape, sample)) return { data, count: 1, single: true };
  if (extra === 1 && endsWith(shape, sample)) return { data, count: shape[0] as number, single: false };
  if (shape.length <= 1 && (sizeOf(sample) === 1 || data.length === 0)) {
    return { data, count: data.length, single: shape.length === 0 };
  }
  throw new ShapeError(`${name} has shape ${formatShape(shape)}, but ${owner} takes ${formatShape(["n", ...sample])}.`);
}

export function requireSameCount(a: Batch, aName: string, b: Batch, bName: string): void {
  if (a.count === b.count) return;
  throw new ShapeError(`${aName} has ${a.count} samples and ${bName} has ${b.count}, but they must have as many.`);
}

/** The answer to a batch, with its first axis only if the question had one. */
export function answer<Data extends NumberArray>(to: Batch, sample: readonly number[], data: Data): Tensor<Data> {
  return { shape: to.single ? sample.slice() : [to.count, ...sample], data };
}
