import type { Activation } from "./types.js";

export type Extent = [channels: number, rows: number, cols: number];

/** What each kind of operation has besides its shapes. Weights go by their names in `getWeights()`. */
export interface OperationFields {
  scaleInputs: unknown;
  /** Along "all", it is a dense layer. Along "rows" and "cols", each channel of the output has a matrix of its own. */
  modeProduct: { axis: "channels" | "rows" | "cols" | "all"; weights: string };
  biasActivation: { activation: Activation; bias?: string };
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
