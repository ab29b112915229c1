import { requireSameCount } from "../batch.js";
import { checkNames } from "../options.js";
import type { TensorLike } from "../tensor.js";
import { type RangeOptions, wantsClamp } from "../tensors/range-options.js";
import type { TimeRecord } from "./dynamic-types.js";
import type { Plant } from "./plant.js";

/** Runs a dynamic model one sample at a time. It holds only its state, and needs no `dispose`. */
export class Stepper {
  readonly #plant: Plant;
  readonly #clamp: boolean;
  #state: Float64Array;
  /** Its first step is that of `simulate`, where a model from an older file takes its past inputs from the first. */
  #isFresh = true;

  /** @internal */
  constructor(plant: Plant, options?: RangeOptions) {
    this.#plant = plant;
    this.#clamp = wantsClamp(options);
    this.#state = Float64Array.from(plant.dynamics.start);
  }

  /** A copy of the state before the next step. Set it to go back there. */
  get state(): Float64Array {
    return this.#state.slice();
  }

  set state(state: TensorLike) {
    this.#state = this.#plant.readState(state);
    this.#isFresh = false;
  }

  /** Takes this sample's parameters and inputs, and gives its outputs. */
  step(p: TensorLike, input?: TensorLike): Float64Array {
    const plant = this.#plant;
    const known = this.#isFresh ? plant.readOutputs([], "outputs") : undefined;
    const outputs = plant.run(p, plant.readInput(input), this.#clamp, this.#state, known);
    this.#isFresh = false;
    return outputs;
  }

  /** Goes back to the model's start, or to the state that the last samples of a record tell. */
  reset(history?: TimeRecord): void {
    const plant = this.#plant;
    if (history === undefined) {
      this.#state.set(plant.dynamics.start);
      this.#isFresh = true;
      return;
    }
    checkNames(history, ["parameters", "inputs", "outputs"], "history");
    const known = plant.readOutputs(history.outputs, "history.outputs");
    const steps = plant.readInputs(plant.dynamics.inputs > 0 ? history.inputs : known.count, "history.inputs");
    requireSameCount(steps, "history.inputs", known, "history.outputs");
    plant.run(history.parameters, steps, this.#clamp, this.#state, known);
    this.#isFresh = known.count === 0;
  }
}
