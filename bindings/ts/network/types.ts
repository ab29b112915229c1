import type { JobOptions } from "../runtime/job.js";
import type { Tensor, TensorLike } from "../tensor.js";

export type { SaveOptions } from "../files/model-file.js";

export type Activation = "relu" | "leakyRelu" | "tanh" | "sigmoid" | "identity";
export type Optimizer = "adam" | "sgd" | "kaczmarz";

/** `[size]`, `[rows, cols]` or `[channels, rows, cols]`. */
export type Shape = readonly number[];

export interface LayerOptions {
  /** One axis makes a dense layer; two or three make a bilinear one. */
  shape: Shape | number;
  activation?: Activation;
  bias?: boolean;
  /** Adds the layer's input to its output. */
  residual?: boolean;
}

/** A convolution. Its sizes are one number, or `[rows, cols]`. */
export interface WindowOptions extends Omit<LayerOptions, "shape"> {
  /** One number slides along the steps of `[channels, steps]`, and is a square on `[channels, rows, cols]`. */
  window: Shape | number;
  channels: number;
  /** Default: 1. */
  stride?: Shape | number;
  /** The distance between its taps. Default: 1. */
  dilation?: Shape | number;
  /** Default: `"same"`, which pads with zeros. */
  padding?: "same" | "valid";
}

export interface PoolOptions {
  pool: "max" | "mean";
  /** Default: all the positions, which leaves a vector of the channels. */
  window?: Shape | number;
  /** Default: the window's size. */
  stride?: Shape | number;
  /** Default: `"valid"`. */
  padding?: "same" | "valid";
}

export interface ClassOutput {
  classes: number;
}

export interface RegressionOutput {
  shape: Shape | number;
}

export type Output = ClassOutput | RegressionOutput;

export interface MatrixNetOptions<Kind extends Output = Output> {
  /** The shape of one sample. A number stands for a vector of that length. */
  input: Shape | number;
  output: Kind & { activation?: Activation };
  /** The hidden layers. Default: the preset's. */
  layers?: readonly (Shape | number | LayerOptions | WindowOptions | PoolOptions)[];
  /** Chooses the layers when none are given. Default: `"fast"`. */
  preset?: "fast" | "accurate";
  /** `"cells"` has no weights, and reads the last layer's diagonal. Default: dense, or bilinear for large matrices. */
  head?: "dense" | "bilinear" | "cells";
  /** For layers that name none. Default: `"relu"`. */
  activation?: Activation;
  /** For the head, and for layers that do not say. Default: true. */
  bias?: boolean;
  /** For fits that name none. Default: `"adam"`. */
  optimizer?: Optimizer;
  /** False takes inputs and targets as they are. Default: true. */
  scaling?: boolean;
  seed?: number;
}

export interface PaperOptions {
  input: Shape;
  classes: number;
  /** Default: 3. */
  depth?: number;
  seed?: number;
}

/** The largest random changes to a sample. */
export interface AugmentOptions {
  /** As a share of the height and width, or of a series' length. Default: 0.06. */
  shift?: number;
  /** In degrees. Any but 0 says that the samples are images. Default: 10, or 0 for a series. */
  rotation?: number;
  /** A stretch, as a share of the size. Default: 0.1. */
  scale?: number;
  /** A factor on each channel's departure from its mean, less 1. Default: 0.1 for a series, or 0. */
  gain?: number;
  /** Added to each value, in the spreads of the data. Default: 0.1 for a series, or 0. */
  noise?: number;
}

export interface PartialFitOptions {
  optimizer?: Optimizer;
  batchSize?: number;
  /** For `"kaczmarz"`, a factor on the rule's own step. */
  learningRate?: number;
  /** Of SGD, or Adam's β₁. */
  momentum?: number;
  weightDecay?: number;
  /** β of `"kaczmarz"`, from 0 to 1. */
  smoothing?: number;
  augment?: boolean | AugmentOptions;
  dropout?: number;
  labelSmoothing?: number;
  classWeights?: ArrayLike<number>;
}

export interface FitOptions extends Omit<PartialFitOptions, "classWeights">, JobOptions<FitProgress> {
  epochs?: number;
  /** Takes Adam's steps in the eigenbases of the gradients. Default: true where that costs little beside a batch. */
  precondition?: boolean;
  /** How the rate falls after the warm-up. Default: `"linear"`. */
  schedule?: "linear" | "cosine" | "constant";
  /** The share of the steps over which the rate rises. */
  warmup?: number;
  shuffle?: boolean;
  classWeights?: ArrayLike<number> | "balanced";
  /** Samples to score after each epoch, or the share of `x` to hold out for that. */
  validation?: number | { x: TensorLike; y: TensorLike };
  /** Stops after so many epochs without a lower validation loss, and goes back to the best weights. */
  patience?: number;
}

export interface Metrics {
  /** Cross-entropy, or the mean squared error of the scaled targets. */
  loss: number;
  /** From 0 to 1; classifiers only. */
  accuracy?: number;
  /** In the targets' own units; regression only. */
  rmse?: number;
}

export interface Evaluation extends Metrics {
  /** Counts of each true class (row) by its prediction (column); classifiers only. */
  confusion?: Tensor<Int32Array>;
}

export interface UpdateMetrics extends Metrics {
  /** How many of the samples a regression did not learn from, because they lie so far out. Missing if none. */
  outliers?: number;
}

/** Some metrics, with the fields that this kind of network always gives made certain. */
export type Scored<Kind extends Output, Fields extends Metrics> = Kind extends ClassOutput
  ? Fields & Required<Pick<Fields, keyof Fields & ("accuracy" | "confusion")>>
  : Fields & { rmse: number };

/** Probabilities are float32. So are a regression's outputs, unless they vary too little beside their size for that. */
export type Prediction<Kind extends Output> = Tensor<
  Kind extends ClassOutput ? Float32Array : Float32Array | Float64Array
>;

/** The metrics are over the training samples, each as it scored just before it was learned from. */
export interface EpochRecord extends Metrics {
  validation?: Metrics;
  seconds: number;
}

export interface History {
  epochs: EpochRecord[];
  seconds: number;
  samplesPerSecond: number;
  stoppedEarly: boolean;
  /** With `patience`, the epoch whose weights were kept, counted from 1. */
  bestEpoch?: number;
  /** The samples that a regression set aside, as indices into `x`: far values that nothing else explains. */
  outliers: number[];
  optimizer: Optimizer;
  batchSize: number;
  learningRate: number;
}

/** The metrics are over the samples since the last report. */
export interface FitProgress extends Metrics {
  /** The epoch in progress or just ended, counted from 1. */
  epoch: number;
  epochs: number;
  /** Of the whole fit, from 0 to 1. */
  fraction: number;
  samples: number;
  samplesPerSecond: number;
  seconds: number;
  /** Set in the report that ends an epoch. */
  completed?: EpochRecord;
}

/** By name: `"layers.0.a"`, `"head.bias"`, `"input.offset"`. */
export type Weights = Record<string, Tensor<Float32Array>>;

/** Options with every default spelled out. */
export interface MatrixNetConfig<Kind extends Output = Output> extends Omit<MatrixNetOptions, "output"> {
  input: Shape;
  output: (Kind extends ClassOutput ? ClassOutput : { shape: Shape }) & { activation?: Activation };
  layers: (Required<LayerOptions> & { shape: Shape } & Partial<WindowOptions & PoolOptions>)[];
}

/** A layer or the head. */
export interface LayerInfo {
  name: string;
  kind: "dense" | "bilinear" | "window" | "pool";
  shape: number[];
  activation: Activation;
  bias: boolean;
  residual: boolean;
  parameterCount: number;
  /** Whether (A·X)·B is the cheaper order. */
  aFirst: boolean;
}
