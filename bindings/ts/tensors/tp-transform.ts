import { answer, toBatch } from "../batch.js";
import { refuse } from "../options.js";
import { core, created, type Raw } from "../runtime/core.js";
import { scratch, take } from "../runtime/heap.js";
import { sizeOf, type Tensor, type TensorLike, toTensor } from "../tensor.js";
import { type RangeOptions, wantsClamp } from "./range-options.js";
import { arraySource, functionSource, type Points, type Sampled } from "./sampling.js";

export interface TpOptions {
  /** [low, high] for each parameter. It may be left out when `points` lists every axis's points. */
  ranges?: readonly ArrayLike<number>[];
  /** How many even points, for all axes or for each; or an axis's points themselves. */
  points?: Points;
  /** The relative error in L2 that truncation may add. Default: 1e-10, unless ranks are given. */
  tolerance?: number;
  ranks?: number | readonly number[];
  /** Makes the weights non-negative and sum to one. `"cno"` is the tight form, close to normal. */
  hull?: "snnn" | "cno";
}

/** A function as a core, weighted by functions of one parameter each. It needs no disposal. */
export interface TpModel {
  /** [...ranks, ...the shape of f's value]. With a hull, its slices are the vertex systems. */
  readonly core: Tensor<Float64Array>;
  /** The core's slices, in row-major order of their ranks. */
  readonly vertices: Tensor<Float64Array>[];
  readonly ranks: number[];
  readonly grid: Float64Array[];
  /** In L2, of the orthonormal form. */
  readonly singularValues: Float64Array[];
  /** The largest and the RMS difference from f, in its own units, at the centres of the grid's cells; for an array, at its points. */
  readonly maxError: number;
  readonly rmsError: number;
  /** At one point, [P], or at several, [n, P]. */
  evaluate(p: TensorLike, options?: RangeOptions): Tensor<Float64Array>;
  /** [values, rank]. Default: at the grid's points. */
  weightingFunctions(axis: number, values?: TensorLike): Tensor<Float64Array>;
}

/** A tensor product as plain data. The core's last axis holds the values. */
export interface ProductData {
  grid: Float64Array[];
  functions: Tensor<Float64Array>[];
  core: Tensor<Float64Array>;
}

// Only the product that was used last stays in the heap, so that the others are plain data.
let resident: { data: ProductData; raw: Raw.TensorProduct } | undefined;

function inHeap(data: ProductData): Raw.TensorProduct {
  if (resident?.data !== data) {
    const raw = created(core().createTensorProduct(data));
    resident?.raw.delete();
    resident = { data, raw };
  }
  return resident.raw;
}

function evaluate(
  product: ProductData,
  valueShape: number[],
  p: TensorLike,
  options?: RangeOptions,
): Tensor<Float64Array> {
  const points = toBatch(p, [product.grid.length], "p", "this function", Float64Array);
  const size = points.count * sizeOf(valueShape);
  const clamp = wantsClamp(options);
  try {
    const values = scratch.reserve("f64", size, "The result");
    inHeap(product).evaluate(points.count, scratch.put("f64", points.data, "p"), clamp, values);
    return answer(points, valueShape, take("f64", values, size));
  } finally {
    scratch.release();
  }
}

export function valuesOf(values: TensorLike | undefined): ArrayLike<number> | undefined {
  return values === undefined ? undefined : toTensor(values, "values").data;
}

/**
 * The tensor-product transformation of a function whose value is a number, a vector or a matrix; or of an array of its
 * measured values, [...the grid's sizes, ...the shape of a value].
 */
export function tpTransform(f: Sampled | TensorLike, options: TpOptions): TpModel {
  if (typeof f !== "function" && typeof f !== "object")
    refuse("f", f, "a function of the parameters, or an array of its values");
  core().checkTp([], options);
  const source = typeof f === "function" ? functionSource(f, options) : arraySource(toTensor(f, "f"), options);
  const { grid } = source;
  core().checkTp(grid, options);
  const samples = source.samples();
  const valueShape = samples.shape.slice(1);
  const size = sizeOf(valueShape);
  const { product, singularValues }: { product: ProductData; singularValues: Float64Array[] } = core().tpTransform(
    grid,
    { shape: [...grid.map((knots) => knots.length), size], data: samples.data },
    options,
  );

  const { points, exact } = source.checks();
  const errors = evaluate(product, valueShape, points).data.map((value, i) => Math.abs(value - (exact[i] as number)));
  const maxError = errors.reduce((a, b) => Math.max(a, b));
  const ranks = product.core.shape.slice(0, -1);
  const { data } = product.core;
  return {
    core: { shape: [...ranks, ...valueShape], data: data.slice() },
    get vertices() {
      return Array.from({ length: sizeOf(ranks) }, (_, i) => ({
        shape: [...valueShape],
        data: data.slice(i * size, (i + 1) * size),
      }));
    },
    ranks: [...ranks],
    grid,
    singularValues,
    maxError,
    rmsError:
      maxError && maxError * Math.sqrt(errors.reduce((sum, error) => sum + (error / maxError) ** 2, 0) / errors.length),
    evaluate: (p, rangeOptions) => evaluate(product, valueShape, p, rangeOptions),
    weightingFunctions: (axis, values) => inHeap(product).weightingFunctions(axis, valuesOf(values)),
  };
}
