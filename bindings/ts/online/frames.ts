import { refuse } from "../options.js";
import { type ArrayOf, scratch, take } from "../runtime/heap.js";
import { sizeOf, type Tensor } from "../tensor.js";

/** Has `write` fill `steps` frames in the heap. With no `steps` there is one, without the axis that counts them. */
export function framesAhead<Type extends "f32" | "f64">(
  type: Type,
  shape: readonly number[],
  steps: number | undefined,
  write: (steps: number, address: number) => void,
): Tensor<ArrayOf<Type>> {
  if (steps !== undefined && !(Number.isInteger(steps) && steps >= 1)) refuse("steps", steps, "a whole number from 1");
  const size = (steps ?? 1) * sizeOf(shape);
  try {
    const address = scratch.reserve(type, size, "The forecast");
    write(steps ?? 1, address);
    return { shape: steps === undefined ? [...shape] : [steps, ...shape], data: take(type, address, size) };
  } finally {
    scratch.release();
  }
}
