import type { Activation } from "./types.js";

export type Extent = [channels: number, rows: number, cols: number];

/** At position p of `to`, tap k of a window reads the input at p·stride + k·dilation − before. */
export type Slide = Record<"from" | "to" | "size" | "stride" | "dilation" | "before", number>;

/** A window over so many channels. A series has one row. */
export interface Window {
  channels: number;
  rows: Slide;
  cols: Slide;
}

/** What each kind of operation has besides its shapes. Weights go by their names in `getWeights()`. */
export interface OperationFields {
  scaleInputs: unknown;
  /** Along "all", it is a dense layer. Along "rows" and "cols", each channel of the output has a matrix of its own. */
  modeProduct: { axis: "channels" | "rows" | "cols" | "all"; weights: string };
  /** Copies its input for the core's `windowProduct`. An exporter can leave it out, and read the window's own input. */
  unfold: unknown;
  /** A convolution. Its weights are [channels, window's rows, window's channels, window's columns]. */
  windowProduct: { window: Window; channels: number; weights: string };
  pool: { window: Window; pooling: "max" | "mean" };
  /** The share of each line that lies above each of its thresholds, which are [lines, the output's columns]. */
  shareAbove: { thresholds: string };
  root: unknown;
  /** `sharing` successive values have one bias. */
  biasActivation: { activation: Activation; bias?: string; sharing: number };
  dropout: unknown;
  beginResidual: unknown;
  endResidual: unknown;
  flatten: unknown;
  /** For each output, its place in the flattened input. */
  cells: { indices: number[] };
  softmax: unknown;
  unscaleOutputs: unknown;
}

/** One step of a network, as the core runs it. See cpp/modenet/ops. */
export type Operation<Kind extends keyof OperationFields = keyof OperationFields> = {
  [Each in Kind]: { kind: Each; input: Extent; output: Extent } & OperationFields[Each];
}[Kind];
