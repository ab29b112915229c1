import type { Activation, LayerOptions, MatrixNetConfig, MatrixNetOptions, Shape } from "../network/types.js";
import type { JobOptions } from "../runtime/job.js";
import type { Tensor, TensorLike } from "../tensor.js";
import type { RangeOptions } from "../tensors/range-options.js";
import type { ProductData } from "../tensors/tp-transform.js";
import type { Dynamics, TimeRecord } from "./dynamic-types.js";

/** One row for each measurement, in raw units. A single column may be a plain vector. */
export interface VaryingData {
  /** [n, P] */
  parameters: TensorLike;
  /** [n, R], or [n, ...the input shape of `local`] */
  inputs: TensorLike;
  /** [n, S], with NaN where a value is missing; or class indices if `local` classifies */
  outputs: TensorLike;
  /** [n]. A row of weight 2 counts as two, and one of weight 0 is left out. */
  weights?: TensorLike;
}

/** One number for all; one for each parameter; or such a list for each layer. */
export type Ranks = number | readonly number[] | readonly (readonly number[])[];

export interface TruncationOptions {
  ranks?: Ranks;
  /** The relative L2 error that truncation may cause in each layer's weights. */
  tolerance?: number;
}

export interface VaryingProgress {
  stage: "teacher" | "common" | "local" | "joint" | "final";
  /** An estimate, from 0 to 1. */
  fraction: number;
  /** The mean squared error of the scaled outputs, or the cross-entropy. */
  loss: number;
  /** The same on the rows that choose between models, for the best so far. It is no estimate: see `report`. */
  validationLoss?: number;
  /** That of the best model so far. */
  smoothness: number;
}

export interface RefinementOptions extends JobOptions<VaryingProgress> {
  /** A factor on the penalty for weights that change quickly with the parameters. */
  smoothness?: number;
  /** Of the last refinement, on all the data. */
  iterations?: number;
  seed?: number;
}

/** A change of a column's units. `{ asinh: s }` is asinh(value / s): linear within ±s, and a logarithm beyond. */
export type Transform = "none" | "log" | { asinh: number };

/** A transform for each column. */
export interface Transforms {
  parameters: Transform[];
  inputs: Transform[];
  outputs: Transform[];
}

/** `"auto"` chooses the transform from the data, and `"asinh"` its scale. */
export type TransformChoice = Transform | "auto" | "asinh";

/**
 * One choice for all columns, where `false` is `"none"`. Or choices under `parameters`, `inputs` and `outputs`, as one
 * for each column or one for all; and under the names of single columns.
 */
export type TransformOptions =
  | false
  | "none"
  | "auto"
  | Transforms
  | Readonly<Record<string, TransformChoice | readonly TransformChoice[] | undefined>>;

/** What errors, files and exports call the columns. */
export interface ColumnNames {
  /** Of the parameters. */
  names?: readonly string[];
  inputNames?: readonly string[];
  outputNames?: readonly string[];
}

/** How good a model is. The errors are `relativeError`s, as `evaluate` gives them, and NaN where they are not known. */
export interface VaryingReport {
  /** On the rows that it was fitted to, without the outliers. */
  trainingError: number;
  /** To expect between the operating points, from holding whole ones out; or of a free run on held-out stretches. */
  heldOutError: number;
  /** Dynamic models: that of the best linear model, on the same stretches. */
  linearError?: number;
  /** Dynamic models: the states of the largest member, and its hidden units. A linear model has none of those. */
  order?: number;
  hidden?: number;
  /** To expect of a new row at a measured operating point, from holding single rows out. */
  rowError: number;
  /** Against the model that `reduce` made it from, and so on back to the fitted one. */
  reductionError: number;
  /** The indices of the rows of which a value was taken for wrong, and left out. Steps count on through the records. */
  outliers: number[];
  transforms: Transforms;
  /** Sentences on what is wrong with the fit. A good one has none. */
  warnings: string[];
}

export interface IntervalOptions extends RangeOptions {
  /** The probability that a new measurement lies within the bounds. Default: 0.95. */
  level?: number;
}

/** Each is shaped as the result of `predict`. */
export interface Interval {
  lower: Tensor<Float64Array>;
  upper: Tensor<Float64Array>;
}

/** The derivatives of the outputs, in raw units. One row that is given without its first axis gets none back. */
export interface Jacobian {
  /** [n, S, P] */
  parameters: Tensor<Float64Array>;
  /** [n, S, R] */
  inputs: Tensor<Float64Array>;
}

export interface VaryingOptions extends ColumnNames, TruncationOptions, RefinementOptions {
  /** The number of hidden units, or a list of layers. */
  hidden?: number | readonly (number | Shape | LayerOptions)[];
  /** Of the hidden layers. Default: `"tanh"`. */
  activation?: Activation;
  /** Any matrix network as the local model, in place of `hidden`. */
  local?: MatrixNetOptions;
  /** `"independent"` is the paper's procedure as printed, which is wrong between the grid's points. */
  method?: "joint" | "independent";
  /** Default: `"auto"`. */
  transforms?: TransformOptions;
}

export interface JoinOptions extends TruncationOptions, Pick<VaryingOptions, "names"> {
  /** Matches the networks' hidden units first. Default: true. */
  align?: boolean;
  /** Fits the model to the networks' answers, if it would be wrong between the grid's points. Default: as `align`. */
  refine?: boolean;
}

export interface ReduceOptions extends TruncationOptions, RefinementOptions, RangeOptions {
  /** With `false`, it only truncates, as the paper does. */
  refine?: boolean;
  /** The smaller model learns from this too, and not only from the larger. A dynamic model takes records. */
  data?: VaryingData | readonly TimeRecord[];
}

export interface VaryingEvaluation {
  /** In the outputs' own units; for a classifier, of the probabilities against the true class. */
  rmse: number;
  /** The RMS, over the outputs, of each one's RMS error over its standard deviation. */
  relativeError: number;
  maxError: number;
  /** Classifiers only. */
  accuracy?: number;
}

export interface ReportOptions extends Omit<RefinementOptions, "onProgress">, RangeOptions {
  /** The ranks to try. Default: every combination up to the model's own, or at most 64 of them. */
  ranks?: readonly Ranks[];
  /** Also refines each smaller model on the data. Default: false. */
  refine?: boolean;
}

/** What one choice of ranks costs. Output errors are `relativeError` on the data. */
export interface ReductionRow {
  ranks: number[][];
  parameterCount: number;
  /** The relative L2 error that truncation causes in the weights. */
  weightError: number;
  outputError: number;
  /** With `refine`. */
  refinedOutputError?: number;
}

/** The values of a column that were measured, and those that `predict` accepts. */
export interface ColumnRange {
  low: number;
  high: number;
  least: number;
  most: number;
}

/** All of a model but its scaling, intervals and report, as plain data. */
export interface VaryingDescription extends ColumnNames {
  local: MatrixNetConfig;
  /** For each layer: the grid of transformed parameters, the weighting functions at its points, and the core. */
  layers: ProductData[];
  names?: string[];
  transforms: Transforms;
  /** There are none for the inputs of a model that was not made by `fit`. */
  ranges: { parameters: ColumnRange[]; inputs: ColumnRange[] };
  dynamics?: Dynamics;
}
