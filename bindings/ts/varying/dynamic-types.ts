import type { Tensor, TensorLike } from "../tensor.js";
import type { RangeOptions } from "../tensors/range-options.js";
import type { VaryingOptions } from "./types.js";

/** A system's response over time, at even steps. */
export interface TimeRecord {
  /** [P], or [t, P] if they move. Leave them out for a system at one operating point. */
  parameters?: TensorLike;
  /** [t, R]. Leave them out for a system that runs by itself. */
  inputs?: TensorLike;
  /** [t, S], with NaN where a sample is missing */
  outputs: TensorLike;
}

export interface DynamicOptions extends Omit<VaryingOptions, "local" | "transforms" | "method"> {
  /** The number of states of a member, with the outputs among them. */
  order?: number;
  /** The most networks whose runs are averaged. Default: up to 8. */
  members?: number;
  /** The model sees the present input and so many before it: one number, or one for each input. */
  inputLags?: number | readonly number[];
  /** Makes so many past outputs the state, in place of hidden states. `inputLags` is then 2 unless it is given. */
  outputLags?: number;
  method?: "joint";
}

export interface SimulateOptions extends RangeOptions {
  /** The run's first outputs, [k, S], from which its state is estimated. Default: it starts as the records did. */
  initialOutputs?: TensorLike;
}

export interface EvaluateOptions extends RangeOptions {
  /** For a dynamic model: how many of each record's first outputs tell the state, and are not scored. */
  given?: number;
}

export interface LinearizeOptions extends RangeOptions {
  /** The constant input, [R]. */
  input?: TensorLike;
  /** Picks the equilibrium nearest to this state. Default: the one to which the model runs from its start. */
  state?: TensorLike;
}

/** For departures from an equilibrium: x[t+1] = a·x[t] + b·u[t], and y[t] = c·x[t] + d·u[t]. */
export interface Linearization {
  a: Tensor<Float64Array>;
  b: Tensor<Float64Array>;
  c: Tensor<Float64Array>;
  d: Tensor<Float64Array>;
  /** The equilibrium, as a `Stepper` holds it. */
  state: Float64Array;
  output: Float64Array;
}

/** How a dynamic model's state is laid out. See docs/dynamic-systems.md. */
export interface Dynamics {
  inputs: number;
  outputs: number;
  /** One for each input, if they differ. */
  inputLags: number | number[];
  outputLags: number;
  /** Of each member. */
  hiddenStates: number;
  members: number;
  /** Whether it was fitted with `outputLags`. */
  lagsAreState: boolean;
  /** The outputs before a run that is told nothing, and the state there. */
  rest: number[];
  start: number[];
  /** Each value of the next state is this input of the network plus this output of it. −1 stands for none. */
  moves: [regressor: number, step: number][];
  /** The members' states are held between these. A model from a file before version 4 has none. */
  limits?: { low: number[]; high: number[] };
}
