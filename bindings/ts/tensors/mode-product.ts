import { ShapeError } from "../errors.js";
import { core } from "../runtime/core.js";
import { formatShape, type Tensor, type TensorLike, toTensor } from "../tensor.js";

/** The mode's axis by all the others, which keep their order, as in TensorLy. */
export function unfold(x: TensorLike, mode: number): Tensor<Float64Array> {
  return core().unfold(toTensor(x, "x"), mode);
}

/** Undoes `unfold`. */
export function fold(matrix: TensorLike, mode: number, shape: readonly number[]): Tensor<Float64Array> {
  return core().fold(toTensor(matrix, "matrix"), mode, shape);
}

export function toMatrix(value: unknown, name: string): Tensor {
  const matrix = toTensor(value, name);
  if (matrix.shape.length === 2) return matrix;
  throw new ShapeError(`${name} has shape ${formatShape(matrix.shape)}, but it must have two axes.`);
}

/** x ×ₙ matrix, for a matrix of [any, the mode's size]. A vector sums the mode away. */
export function modeProduct(x: TensorLike, matrix: TensorLike, mode: number): Tensor<Float64Array> {
  const { shape, data } = toTensor(matrix, "matrix");
  const isVector = shape.length === 1;
  const result = core().modeProduct(
    toTensor(x, "x"),
    toMatrix({ shape: isVector ? [1, ...shape] : shape, data }, "matrix"),
    mode,
  );
  if (isVector) result.shape.splice(mode, 1);
  return result;
}
