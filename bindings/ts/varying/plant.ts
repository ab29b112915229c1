import { type Batch, requireSameCount } from "../batch.js";
import { ShapeError } from "../errors.js";
import { checkNames, refuse } from "../options.js";
import { core, type Raw } from "../runtime/core.js";
import type { Handle } from "../runtime/handle.js";
import { peek, scratch, take } from "../runtime/heap.js";
import type { Tensor, TensorLike } from "../tensor.js";
import { wantsClamp } from "../tensors/range-options.js";
import { asked, columns, onePoint } from "./data.js";
import type { Dynamics, Linearization, LinearizeOptions, SimulateOptions } from "./dynamic-types.js";

const nothing = new Float64Array();

function block({ shape, data }: Tensor<Float64Array>, top: number, left: number, rows: number, cols: number) {
  const at = (i: number) => data[(top + Math.floor(i / cols)) * (shape[1] as number) + left + (i % cols)] as number;
  return { shape: [rows, cols], data: Float64Array.from({ length: rows * cols }, (_, i) => at(i)) };
}

/** The calls that only a dynamic model has. */
export class Plant {
  readonly #handle: Handle<Raw.VaryingModel>;
  readonly #point: number[];
  readonly #input: number[];
  readonly dynamics: Dynamics;

  constructor(handle: Handle<Raw.VaryingModel>, axes: number, dynamics: Dynamics) {
    this.#handle = handle;
    this.#point = [axes];
    this.#input = [dynamics.inputs];
    this.dynamics = dynamics;
  }

  /** Without inputs, their number of steps may stand for them. */
  readInputs(inputs: unknown, name = "inputs"): Batch {
    if (this.dynamics.inputs > 0 || (typeof inputs === "object" && inputs !== null))
      return asked(inputs, this.#input, name);
    if (!Number.isInteger(inputs) || (inputs as number) < 0 || (inputs as number) >= 2 ** 31)
      refuse(name, inputs, "the number of steps, since this model has no inputs");
    return { data: nothing, count: inputs as number, single: false };
  }

  readInput(input: unknown = nothing): Batch {
    const row = this.readInputs(input, "input");
    if (row.count !== 1) throw new ShapeError(`input has ${row.count} steps, but it must have one.`);
    return row;
  }

  readState(state: unknown): Float64Array {
    const { data, count } = columns(state, [this.dynamics.start.length], "state");
    if (count !== 1 || !data.every(Number.isFinite)) refuse("state", state, "one state, of finite numbers");
    return Float64Array.from(data);
  }

  /** Runs from `state` or, if `known` is given, from what those first outputs tell. `state` receives the last state. */
  run(p: unknown, steps: Batch, clamp: boolean, state: Float64Array, known?: Batch): Float64Array {
    const model = this.#handle.get();
    const points = asked(p ?? nothing, this.#point, "p");
    if (points.count !== 1) requireSameCount(points, "p", steps, "inputs");
    const size = steps.count * this.dynamics.outputs;
    try {
      const outputs = scratch.reserve("f64", size, "The result");
      if (known) peek("f64", outputs, size).set(known.data);
      const held = scratch.put("f64", state, "state");
      core().simulate(
        model,
        steps.count,
        scratch.put("f64", points.data, "p"),
        points.count === 1,
        clamp,
        scratch.put("f64", steps.data, "inputs"),
        known ? known.count : -1,
        outputs,
        held,
      );
      state.set(peek("f64", held, state.length));
      return take("f64", outputs, size);
    } finally {
      scratch.release();
    }
  }

  readOutputs(outputs: unknown, name: string): Batch {
    return columns(outputs, [this.dynamics.outputs], name);
  }

  simulate(p: TensorLike, inputs: TensorLike, options: SimulateOptions): Tensor<Float64Array> {
    checkNames(options, ["initialOutputs", "clamp"]);
    const { initialOutputs = nothing, ...range } = options;
    const steps = this.readInputs(inputs);
    const known = this.readOutputs(initialOutputs, "initialOutputs");
    if (known.count > steps.count)
      throw new ShapeError(`initialOutputs has ${known.count} steps, but inputs has only ${steps.count}.`);
    const data = this.run(p, steps, wantsClamp(range), new Float64Array(this.dynamics.start.length), known);
    return { shape: [steps.count, this.dynamics.outputs], data };
  }

  linearize(p: TensorLike, options: LinearizeOptions): Linearization {
    const model = this.#handle.get();
    checkNames(options, ["input", "state", "clamp"]);
    const { input, state: guess, ...range } = options;
    const { inputs, outputs, start } = this.dynamics;
    if (input === undefined && inputs > 0) refuse("input", input, "the constant input at which to linearize");
    const [point, row] = [onePoint(p ?? nothing, this.#point, "linearize"), this.readInput(input)];
    try {
      const { matrices, state, output } = core().linearize(
        model,
        scratch.put("f64", point.data, "p"),
        wantsClamp(range),
        scratch.put("f64", row.data, "input"),
        guess === undefined ? nothing : this.readState(guess),
      );
      const n = start.length;
      const [a, b] = [block(matrices, 0, 0, n, n), block(matrices, 0, n, n, inputs)];
      const [c, d] = [block(matrices, n, 0, outputs, n), block(matrices, n, n, outputs, inputs)];
      return { a, b, c, d, state, output };
    } finally {
      scratch.release();
    }
  }
}
