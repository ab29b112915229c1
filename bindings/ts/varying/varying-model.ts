import { answer, type Batch, requireSameCount } from "../batch.js";
import { ShapeError, ValueError } from "../errors.js";
import { completing, type ModelBytes, readModel, writeModel } from "../files/model-file.js";
import { Model } from "../model.js";
import { blankNet, MatrixNet, rawOf } from "../network/matrix-net.js";
import type { MatrixNetConfig, MatrixNetOptions, SaveOptions, Shape } from "../network/types.js";
import { checkNames, refuse } from "../options.js";
import { core, created, type Raw } from "../runtime/core.js";
import { Handle } from "../runtime/handle.js";
import { peek, scratch, take } from "../runtime/heap.js";
import { checkJobOptions, yieldToEventLoop } from "../runtime/job.js";
import { sizeOf, type Tensor, type TensorLike, toTensor } from "../tensor.js";
import { type RangeOptions, wantsClamp } from "../tensors/range-options.js";
import { valuesOf } from "../tensors/tp-transform.js";
import { columns, copyOf, placeAsRecord, placeRecords, placeRows, type RowShapes } from "./data.js";
import { runFit } from "./fit.js";
import { copyRanks, rankChoices } from "./rank-choices.js";
import { restore, type SavedConfig, toFile } from "./saving.js";
import type {
  DynamicOptions,
  Dynamics,
  JoinOptions,
  ReduceOptions,
  ReductionRow,
  ReportOptions,
  SimulateOptions,
  TimeRecord,
  VaryingData,
  VaryingDescription,
  VaryingEvaluation,
  VaryingOptions,
} from "./types.js";

type Data = VaryingData | readonly TimeRecord[];

function shapesOf(local: MatrixNetOptions): Omit<RowShapes, "axes"> {
  const net = blankNet(local);
  const { input, output } = net.config;
  net.dispose();
  return { input, output: "classes" in output ? [1] : output.shape };
}

/** A network whose weights are smooth functions of a few parameters. It never changes: `reduce` makes a new one. */
export class VaryingModel extends Model {
  readonly #handle: Handle<Raw.VaryingModel>;
  readonly #local: MatrixNetConfig;
  readonly #point: Shape;
  readonly #output: Shape;
  readonly #dynamics: Dynamics | undefined;
  /** Of the data that it is fitted to and evaluated on. */
  readonly #shapes: RowShapes;
  /** For each layer, the rank of each parameter. */
  readonly ranks: number[][];
  /** The numbers in the cores and weighting functions. */
  readonly parameterCount: number;
  /** Each parameter's points. The first and last bound its range. */
  readonly grid: Float64Array[];

  private constructor(raw: Raw.VaryingModel) {
    super();
    if (typeof raw?.describe !== "function")
      throw new ValueError("A VaryingModel is made by fit, fitDynamic, fromLocalModels or load.");
    const { local, layers, dynamics }: VaryingDescription = raw.describe();
    this.ranks = layers.map((layer) => layer.core.shape.slice(0, -1));
    this.parameterCount = layers
      .flatMap((layer) => [layer.core, ...layer.functions])
      .reduce((sum, { data }) => sum + data.length, 0);
    this.grid = layers[0]?.grid ?? [];
    this.#local = local;
    this.#point = [this.grid.length];
    this.#output = "classes" in local.output ? [local.output.classes] : local.output.shape;
    this.#dynamics = dynamics;
    this.#shapes = {
      axes: this.grid.length,
      input: dynamics ? [dynamics.inputs] : local.input,
      output: "classes" in local.output ? [1] : this.#output,
    };
    this.#handle = new Handle(raw, "VaryingModel", 32 * this.parameterCount);
  }

  /** Fits measurements at several operating points. It chooses the hidden size, ranks and smoothness that are left out. */
  static async fit(data: VaryingData, options: VaryingOptions = {}): Promise<VaryingModel> {
    const known = options?.local === undefined ? {} : shapesOf(options.local);
    return new VaryingModel(
      await runFit(options, (arena) => core().startVaryingFit(placeRows(arena, data, known), options)),
    );
  }

  /** Fits a dynamic system's time records, for `simulate`. */
  static async fitDynamic(records: readonly TimeRecord[], options: DynamicOptions = {}): Promise<VaryingModel> {
    if ((options as VaryingOptions)?.local !== undefined)
      throw new ValueError("local does not apply to fitDynamic. Use hidden.");
    return new VaryingModel(
      await runFit(options, (arena) => core().startVaryingFit(placeRecords(arena, records, {}), options)),
    );
  }

  /** Joins networks of one structure, one for each point of the grid: nested like it, or flat with the last parameter fastest. */
  static fromLocalModels(grid: readonly TensorLike[], nets: readonly unknown[], options?: JoinOptions): VaryingModel {
    if (!Array.isArray(grid) || grid.length === 0) refuse("grid", grid, "a list of each parameter's points");
    if (!Array.isArray(nets)) refuse("nets", nets, "a list of MatrixNet");
    const axes = grid.map((points, axis) => toTensor(points, `grid[${axis}]`).data);
    const raws = nets
      .flat(8)
      .map((net, i) => (net instanceof MatrixNet ? rawOf(net) : refuse(`nets[${i}]`, net, "a MatrixNet")));
    return new VaryingModel(created(core().joinLocalModels(axes, raws, options)));
  }

  static load(bytes: ModelBytes): VaryingModel {
    return readModel<SavedConfig, VaryingModel>(bytes, "VaryingModel", (file) => new VaryingModel(restore(file)));
  }

  /** For each layer and parameter, the singular values in L2: what each rank holds. */
  get singularValues(): Float64Array[][] {
    return this.#handle.get().singularValues();
  }

  /** The local structure, and each layer's grid, weighting functions and core. */
  describe(): VaryingDescription {
    return this.#handle.get().describe();
  }

  /** [values, rank]. Default: at the grid's points. */
  weightingFunctions(layer: number, axis: number, values?: TensorLike): Tensor<Float64Array> {
    return this.#handle.get().weightingFunctions(layer, axis, valuesOf(values));
  }

  #placePoints(p: TensorLike, rows: Batch): [address: number, shared: boolean] {
    const points = columns(p, this.#point, "p");
    if (points.count !== 1) requireSameCount(points, "p", rows, "inputs");
    return [scratch.put("f64", points.data, "p"), points.count === 1];
  }

  /** Outputs in raw units, or class probabilities. `p` is [P] for all the rows, or [n, P]. */
  predict(p: TensorLike, inputs: TensorLike, options?: RangeOptions): Tensor<Float64Array> {
    const model = this.#handle.get();
    const rows = columns(inputs, this.#local.input, "inputs");
    const size = rows.count * sizeOf(this.#output);
    try {
      const [points, shared] = this.#placePoints(p, rows);
      const outputs = scratch.reserve("f64", size, "The result");
      model.predict(rows.count, points, shared, wantsClamp(options), scratch.put("f64", rows.data, "inputs"), outputs);
      return answer(rows, this.#output, take("f64", outputs, size));
    } finally {
      scratch.release();
    }
  }

  /** Runs a dynamic model free on inputs of [t, R], and gives [t, S]. `p` is [P], or [t, P] if it moves. */
  simulate(p: TensorLike, inputs: TensorLike, options: SimulateOptions = {}): Tensor<Float64Array> {
    const model = this.#handle.get();
    if (!this.#dynamics) throw new ValueError("simulate needs a model from fitDynamic. Use predict.");
    checkNames(options, ["initialOutputs", "clamp"]);
    const { initialOutputs = [], ...range } = options;
    const steps = columns(inputs, this.#shapes.input, "inputs");
    const known = columns(initialOutputs, this.#output, "initialOutputs");
    if (known.count > steps.count)
      throw new ShapeError(`initialOutputs has ${known.count} steps, but inputs has only ${steps.count}.`);
    const size = steps.count * this.#dynamics.outputs;
    try {
      const [points, shared] = this.#placePoints(p, steps);
      const outputs = scratch.reserve("f64", size, "The result");
      peek("f64", outputs, size).set(known.data);
      model.simulate(
        steps.count,
        points,
        shared,
        wantsClamp(range),
        scratch.put("f64", steps.data, "inputs"),
        known.count,
        outputs,
      );
      return { shape: [steps.count, this.#dynamics.outputs], data: take("f64", outputs, size) };
    } finally {
      scratch.release();
    }
  }

  /** The local network at one operating point, as a network of its own. */
  at(p: TensorLike, options?: RangeOptions): MatrixNet {
    const model = this.#handle.get();
    const point = columns(p, this.#point, "p");
    if (point.count !== 1) throw new ShapeError(`p holds ${point.count} points, but at takes one.`);
    try {
      return completing(blankNet(this.#local), (net) =>
        model.freezeInto(rawOf(net), scratch.put("f64", point.data, "p"), wantsClamp(options)),
      );
    } finally {
      scratch.release();
    }
  }

  /** The errors on some rows; for a dynamic model, of free runs from the start of each record. */
  evaluate(data: Data, options?: RangeOptions): VaryingEvaluation {
    const model = this.#handle.get();
    try {
      const placed = this.#dynamics
        ? placeRecords(scratch, Array.isArray(data) ? data : [data], this.#shapes)
        : placeAsRecord(scratch, data as VaryingData, this.#shapes);
      return model.evaluate(placed, wantsClamp(options));
    } finally {
      scratch.release();
    }
  }

  #truncate(options: ReduceOptions): { model: VaryingModel; weightError: number } {
    try {
      const error = scratch.reserve("f64", 1, "The error");
      const raw = created(this.#handle.get().truncate(options, error));
      return { weightError: take("f64", error, 1)[0] as number, model: new VaryingModel(raw) };
    } finally {
      scratch.release();
    }
  }

  /** A model of lower ranks, refined if `data` is given. */
  async reduce(options: ReduceOptions = {}): Promise<VaryingModel> {
    checkJobOptions(options);
    const { model } = this.#truncate(options);
    const { data } = options;
    if (data === undefined) return model;
    try {
      const place = this.#dynamics ? placeRecords : placeRows;
      return new VaryingModel(
        await runFit(options, (arena) =>
          core().startRefinement(model.#handle.get(), place(arena, data as never, this.#shapes), options),
        ),
      );
    } finally {
      model.dispose();
    }
  }

  /** For each choice of ranks: the model's size, the error in its weights, and the error in its output on `data`. */
  async reductionReport(data: Data, options: ReportOptions = {}): Promise<ReductionRow[]> {
    checkNames(options, ["ranks", "refine", "smoothness", "iterations", "seed", "signal"]);
    const { ranks: choices = rankChoices(this.ranks), refine = false, ...refinement } = options;
    if (!Array.isArray(choices)) refuse("ranks", choices, "a list of choices of ranks");
    const copy = copyOf(data);
    const errorOf = (model: VaryingModel) => {
      try {
        return model.evaluate(copy).relativeError;
      } finally {
        model.dispose();
      }
    };
    const rows: ReductionRow[] = [];
    for (const ranks of choices.map(copyRanks)) {
      checkJobOptions(refinement);
      const { model, weightError } = this.#truncate({ ranks });
      const row: ReductionRow = {
        ranks: model.ranks,
        parameterCount: model.parameterCount,
        weightError,
        outputError: errorOf(model),
      };
      if (refine) row.refinedOutputError = errorOf(await this.reduce({ ranks, data: copy, ...refinement }));
      rows.push(row);
      await yieldToEventLoop();
    }
    return rows;
  }

  /** A safetensors file, for `VaryingModel.load`. */
  save(options: SaveOptions = {}): Uint8Array<ArrayBuffer> {
    const description = this.describe();
    const net = this.at(description.layers[0]?.grid.map((knots) => knots[0] as number) ?? []);
    const weights = net.getWeights();
    net.dispose();
    return writeModel("VaryingModel", toFile(description, weights), this.metadata, options);
  }

  dispose(): void {
    this.#handle.dispose();
  }

  get [Symbol.toStringTag](): string {
    return "VaryingModel";
  }
}
