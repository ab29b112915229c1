import type { Activation, LayerOptions, MatrixNetConfig, MatrixNetOptions, Shape } from "../network/types.js";
import type { JobOptions } from "../runtime/job.js";
import type { TensorLike } from "../tensor.js";
import type { RangeOptions } from "../tensors/range-options.js";
import type { ProductData } from "../tensors/tp-transform.js";

/** One row for each measurement, in raw units. A single column may be a plain vector. */
export interface VaryingData {
  /** [n, P] */
  parameters: TensorLike;
  /** [n, R], or [n, ...the input shape of `local`] */
  inputs: TensorLike;
  /** [n, S], or class indices if `local` classifies */
  outputs: TensorLike;
}

/** A system's response over time, at even steps. */
export interface TimeRecord {
  /** [P], or [t, P] if they move */
  parameters: TensorLike;
  /** [t, R] */
  inputs: TensorLike;
  /** [t, S] */
  outputs: TensorLike;
}

/** One number for all; one for each parameter; or such a list for each layer. */
export type Ranks = number | readonly number[] | readonly (readonly number[])[];

export interface TruncationOptions {
  ranks?: Ranks;
  /** The relative L2 error that truncation may cause in each layer's weights. */
  tolerance?: number;
}

export interface VaryingProgress {
  stage: "common" | "local" | "joint" | "final";
  /** An estimate, from 0 to 1. */
  fraction: number;
  /** The mean squared error of the scaled outputs, or the cross-entropy. */
  loss: number;
  /** The same at operating points that were held out, for the best model so far. */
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

export interface VaryingOptions extends TruncationOptions, RefinementOptions {
  /** The number of hidden units, or a list of layers. */
  hidden?: number | readonly (number | Shape | LayerOptions)[];
  /** Of the hidden layers. Default: `"tanh"`. */
  activation?: Activation;
  /** Any matrix network as the local model, in place of `hidden`. */
  local?: MatrixNetOptions;
  /** `"independent"` is the paper's procedure as printed, which is wrong between the grid's points. */
  method?: "joint" | "independent";
  /** What errors call the parameters. */
  names?: readonly string[];
}

export interface DynamicOptions extends Omit<VaryingOptions, "local"> {
  /** The model sees the present input and so many before it. Default: 2. */
  inputLags?: number;
  /** And so many past outputs: at least the system's order. Default: 2. */
  outputLags?: number;
}

export interface JoinOptions extends TruncationOptions, Pick<VaryingOptions, "names"> {
  /** Matches the networks' hidden units first. Default: true. */
  align?: boolean;
}

export interface ReduceOptions extends TruncationOptions, RefinementOptions {
  /** Refines the smaller model on this. A dynamic model takes records. */
  data?: VaryingData | readonly TimeRecord[];
}

export interface SimulateOptions extends RangeOptions {
  /** The run's first outputs, [k, S]. Default: one, the mean of the training records' first. */
  initialOutputs?: TensorLike;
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

export interface ReportOptions extends Omit<RefinementOptions, "onProgress"> {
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

export interface Dynamics {
  inputs: number;
  outputs: number;
  inputLags: number;
  outputLags: number;
  /** Where a simulation starts unless it is told. */
  rest: number[];
}

/** All of a model but its scaling, as plain data. */
export interface VaryingDescription {
  local: MatrixNetConfig;
  /** For each layer: the grid, the weighting functions at its points, and the core. */
  layers: ProductData[];
  names?: string[];
  dynamics?: Dynamics;
}
