import { ValueError } from "../errors.js";
import type { Weights } from "../network/types.js";
import type { Tensor } from "../tensor.js";
import { toTransforms } from "../varying/transforms.js";
import type { Transform } from "../varying/types.js";

// The numbers in "input.tail".
export const compress = 1;
export const ignore = 2;

/** What a logarithm takes in place of anything smaller. */
export const smallestFloat32 = 2 ** -126;

// At so many spreads from zero, rounding to float32 moves a value by 0.1% of a spread or more.
const farthestInFloat32 = 2 ** 15;

/** Refuses values that an export, which takes and gives float32, could not tell apart. */
export function requireResolved(what: string, level: number, spread: number): void {
  if (Math.abs(level) <= farthestInFloat32 * spread) return;
  throw new ValueError(
    `${what} is ${level.toPrecision(9)} ± ${spread.toPrecision(2)}, a variation that the export's float32 would blur. ` +
      "To export this model, subtract that offset from the data and fit again.",
  );
}

export interface Scaling {
  offset: Tensor;
  factor: Tensor;
  /** Of each element. Empty if none has any. */
  transforms: Transform[];
}

/** Nothing, if the network has not learned one. */
export function scalingOf(weights: Weights, name: "input" | "target"): Scaling | undefined {
  const { [`${name}.offset`]: offset, [`${name}.factor`]: factor } = weights;
  if (!offset || !factor) return undefined;
  for (const [i, level] of offset.data.entries())
    requireResolved(`Element ${i} of the ${name}`, level, 1 / (factor.data[i] as number));
  const { [`${name}.transform`]: kinds, [`${name}.transformScale`]: scales } = weights;
  const pairs = Array.from(kinds?.data ?? [], (kind, i) => [kind, scales?.data[i] as number]);
  return { offset, factor, transforms: toTransforms(Float64Array.from(pairs.flat())) };
}
