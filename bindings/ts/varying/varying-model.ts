import { answer, type Batch, requireSameCount } from "../batch.js";
import { ValueError } from "../errors.js";
import { completing, type ModelBytes, readModel, writeModel } from "../files/model-file.js";
import { Model } from "../model.js";
import { blankNet, MatrixNet, rawOf } from "../network/matrix-net.js";
import type { MatrixNetConfig, MatrixNetOptions, SaveOptions, Shape } from "../network/types.js";
import { checkNames, refuse } from "../options.js";
import { core, created, type Raw } from "../runtime/core.js";
import { Handle } from "../runtime/handle.js";
import { scratch, take, widthOf } from "../runtime/heap.js";
import { checkJobOptions, yieldToEventLoop } from "../runtime/job.js";
import { sizeOf, type Tensor, type TensorLike, toTensor } from "../tensor.js";
import { type RangeOptions, wantsClamp } from "../tensors/range-options.js";
import { valuesOf } from "../tensors/tp-transform.js";
import {
  asked,
  copyOf,
  onePoint,
  placeAsRecord,
  placeRecords,
  placeRows,
  type RowShapes,
  withoutRows,
} from "./data.js";
import { describe, rawGrid } from "./description.js";
import { plainOptions } from "./dynamic-options.js";
import type {
  DynamicOptions,
  EvaluateOptions,
  Linearization,
  LinearizeOptions,
  SimulateOptions,
  TimeRecord,
} from "./dynamic-types.js";
import { runFit } from "./fit.js";
import { Plant } from "./plant.js";
import { copyRanks, rankChoices } from "./rank-choices.js";
import { type Findings, findingsOfReduction, reportOf } from "./report.js";
import { restore, type SavedConfig, toFile } from "./saving.js";
import { Stepper } from "./stepper.js";
import { requestedTransforms } from "./transforms.js";
import type {
  Interval,
  IntervalOptions,
  Jacobian,
  JoinOptions,
  ReduceOptions,
  ReductionRow,
  ReportOptions,
  TruncationOptions,
  VaryingData,
  VaryingDescription,
  VaryingEvaluation,
  VaryingOptions,
  VaryingReport,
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
  readonly #plant: Plant | undefined;
  readonly #findings: Findings | undefined;
  /** Of the data that it is fitted to and evaluated on. */
  readonly #shapes: RowShapes;
  /** For each layer, the rank of each parameter. */
  readonly ranks: number[][];
  /** The numbers in the cores and weighting functions. */
  readonly parameterCount: number;
  /** Each parameter's points. They span its measured range; `describe().ranges` has what `predict` accepts. */
  readonly grid: Float64Array[];
  /** How good it is. */
  readonly report: VaryingReport;

  private constructor(raw: Raw.VaryingModel, findings?: Findings) {
    super();
    if (typeof raw?.describe !== "function")
      throw new ValueError("A VaryingModel is made by fit, fitDynamic, fromLocalModels or load.");
    const description = describe(raw);
    const { local, layers, dynamics } = description;
    this.ranks = layers.map((layer) => layer.core.shape.slice(0, -1));
    this.parameterCount = layers
      .flatMap((layer) => [layer.core, ...layer.functions])
      .reduce((sum, { data }) => sum + data.length, 0);
    this.grid = rawGrid(description);
    this.report = reportOf(findings, description.transforms);
    this.#findings = findings;
    this.#local = local;
    this.#point = [this.grid.length];
    this.#output = "classes" in local.output ? [local.output.classes] : local.output.shape;
    this.#shapes = {
      axes: this.grid.length,
      input: dynamics ? [dynamics.inputs] : local.input,
      output: dynamics ? [dynamics.outputs] : "classes" in local.output ? [1] : this.#output,
    };
    this.#handle = new Handle(raw, "VaryingModel", 32 * this.parameterCount);
    this.#plant = dynamics && new Plant(this.#handle, this.grid.length, dynamics);
  }

  /** Fits measurements at several operating points. It chooses the hidden size, ranks and smoothness that are left out. */
  static async fit(data: VaryingData, options: VaryingOptions = {}): Promise<VaryingModel> {
    const known = options?.local === undefined ? {} : shapesOf(options.local);
    const { model, findings } = await runFit(options, (arena) => {
      const rows = placeRows(arena, data, known);
      return core().startVaryingFit({ ...rows, transforms: requestedTransforms(options, rows) }, options);
    });
    return new VaryingModel(model, findings);
  }

  /** Identifies a dynamic system from time records. It chooses the order, lags and size that are left out. */
  static async fitDynamic(records: readonly TimeRecord[], options: DynamicOptions = {}): Promise<VaryingModel> {
    const plain = plainOptions(options);
    // A tolerance is met by a reduction, which reads the records again.
    const data = plain?.tolerance === undefined ? undefined : copyOf(records);
    const { model, findings } = await runFit(options, (arena) =>
      core().startDynamicFit(placeRecords(arena, records, {}), plain),
    );
    const fitted = new VaryingModel(model, findings);
    if (!data || fitted.grid.length === 0) return fitted;
    const { tolerance, seed, signal } = plain;
    try {
      return await fitted.reduce({ data, tolerance, seed, signal } as ReduceOptions);
    } finally {
      fitted.dispose();
    }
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
    return readModel<SavedConfig, VaryingModel>(bytes, "VaryingModel", (file) => new VaryingModel(...restore(file)));
  }

  /** For each layer and parameter, the singular values in L2: what each rank holds. */
  get singularValues(): Float64Array[][] {
    const model = this.#handle.get();
    return this.grid.length > 0 ? model.singularValues() : this.ranks.map(() => []);
  }

  /** The local structure, and each layer's grid, weighting functions and core. */
  describe(): VaryingDescription {
    return describe(this.#handle.get());
  }

  /** [values, rank]. Default: at the grid's points. */
  weightingFunctions(layer: number, axis: number, values?: TensorLike): Tensor<Float64Array> {
    return this.#handle.get().weightingFunctions(layer, axis, valuesOf(values));
  }

  #placePoints(p: TensorLike, rows: Batch): [address: number, shared: boolean] {
    const points = asked(p, this.#point, "p");
    if (points.count !== 1) requireSameCount(points, "p", rows, "inputs");
    return [scratch.put("f64", points.data, "p"), points.count === 1];
  }

  /** Outputs in raw units, or class probabilities. `p` is [P] for all the rows, or [n, P]. */
  predict(p: TensorLike, inputs: TensorLike, options?: RangeOptions): Tensor<Float64Array> {
    const model = this.#handle.get();
    const rows = asked(inputs, this.#local.input, "inputs");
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

  /** Runs a call of the core that gives two results for each row, and writes them one after the other. */
  #twoResults(
    p: TensorLike,
    inputs: TensorLike,
    shapes: [Shape, Shape],
    call: (count: number, points: number, shared: boolean, inputs: number, results: number) => void,
  ): [Tensor<Float64Array>, Tensor<Float64Array>] {
    const rows = asked(inputs, this.#local.input, "inputs");
    const [first, second] = shapes.map((shape) => rows.count * sizeOf(shape)) as [number, number];
    try {
      const [points, shared] = this.#placePoints(p, rows);
      const results = scratch.reserve("f64", first + second, "The result");
      call(rows.count, points, shared, scratch.put("f64", rows.data, "inputs"), results);
      return [
        answer(rows, shapes[0], take("f64", results, first)),
        answer(rows, shapes[1], take("f64", results + first * widthOf("f64"), second)),
      ];
    } finally {
      scratch.release();
    }
  }

  /** The bounds within which a new measurement lies. They are wide where nothing was measured. */
  interval(p: TensorLike, inputs: TensorLike, options: IntervalOptions = {}): Interval {
    const model = this.#handle.get();
    checkNames(options, ["level", "clamp"]);
    const { level = 0.95, ...range } = options;
    if (typeof level !== "number") refuse("level", level, "a number, such as 0.95");
    const [lower, upper] = this.#twoResults(p, inputs, [this.#output, this.#output], (count, points, shared, x, to) =>
      model.interval(count, points, shared, wantsClamp(range), x, level, to),
    );
    return { lower, upper };
  }

  /** The exact derivatives of `predict`. */
  jacobian(p: TensorLike, inputs: TensorLike, options?: RangeOptions): Jacobian {
    const model = this.#handle.get();
    const shapes: [Shape, Shape] = [
      [...this.#output, ...this.#point],
      [...this.#output, ...this.#local.input],
    ];
    const [byParameters, byInputs] = this.#twoResults(p, inputs, shapes, (count, points, shared, x, to) =>
      model.jacobian(count, points, shared, wantsClamp(options), x, to),
    );
    return { parameters: byParameters, inputs: byInputs };
  }

  #plantFor(call: string): Plant {
    this.#handle.get();
    if (!this.#plant) throw new ValueError(`${call} needs a model from fitDynamic. Use predict or jacobian.`);
    return this.#plant;
  }

  /**
   * Runs a dynamic model free on inputs of [t, R], and gives [t, S]. `p` is [P], or [t, P] if it moves. A model without
   * inputs takes the number of steps in their place.
   */
  simulate(p: TensorLike, inputs: TensorLike, options: SimulateOptions = {}): Tensor<Float64Array> {
    return this.#plantFor("simulate").simulate(p, inputs, options);
  }

  /** A new state of a dynamic model, to run one sample at a time. */
  stepper(options?: RangeOptions): Stepper {
    return new Stepper(this.#plantFor("stepper"), options);
  }

  /** A dynamic model's state-space matrices, at its equilibrium for a constant input. */
  linearize(p: TensorLike, options: LinearizeOptions = {}): Linearization {
    return this.#plantFor("linearize").linearize(p, options);
  }

  /** The local network at one operating point, as a network of its own. */
  at(p: TensorLike, options?: RangeOptions): MatrixNet {
    const model = this.#handle.get();
    const point = onePoint(p, this.#point, "at");
    try {
      return completing(blankNet(this.#local), (net) =>
        model.freezeInto(rawOf(net), scratch.put("f64", point.data, "p"), wantsClamp(options)),
      );
    } finally {
      scratch.release();
    }
  }

  /** The errors on some rows; for a dynamic model, of free runs that are given each record's first outputs. */
  evaluate(data: Data | TimeRecord, options: EvaluateOptions = {}): VaryingEvaluation {
    const model = this.#handle.get();
    checkNames(options, this.#plant ? ["given", "clamp"] : ["clamp"]);
    const { given, ...range } = options;
    try {
      const placed = this.#plant
        ? placeRecords(scratch, Array.isArray(data) ? data : [data], this.#shapes)
        : placeAsRecord(scratch, data as VaryingData, this.#shapes);
      return model.evaluate(placed, wantsClamp(range), given);
    } finally {
      scratch.release();
    }
  }

  #truncate(options: TruncationOptions): { model: VaryingModel; weightError: number } {
    try {
      const error = scratch.reserve("f64", 1, "The error");
      const raw = created(this.#handle.get().truncate(options, error));
      return { weightError: take("f64", error, 1)[0] as number, model: new VaryingModel(raw) };
    } finally {
      scratch.release();
    }
  }

  /** A model of lower ranks, refined to answer as this one does, and on `data` if that is given. */
  async reduce(options: ReduceOptions = {}): Promise<VaryingModel> {
    checkJobOptions(options);
    const { data, refine = true } = options;
    if (typeof refine !== "boolean") refuse("refine", refine, "true or false");
    if (!refine) return this.#truncate(options).model;
    const place = this.#plant ? placeRecords : placeRows;
    const { model, findings } = await runFit(options, (arena) =>
      core().startRefinement(
        this.#handle.get(),
        data === undefined ? data : place(arena, data as never, this.#shapes),
        options,
        this.#findings ?? {},
      ),
    );
    return new VaryingModel(model, findingsOfReduction(this.#findings, findings));
  }

  /** For each choice of ranks: the model's size, the error in its weights, and the error in its output on `data`. */
  async reductionReport(data: Data, options: ReportOptions = {}): Promise<ReductionRow[]> {
    checkNames(options, ["ranks", "refine", "smoothness", "iterations", "seed", "signal", "clamp"]);
    const { ranks: choices = rankChoices(this.ranks), refine = false, ...refinement } = options;
    if (!Array.isArray(choices)) refuse("ranks", choices, "a list of choices of ranks");
    if (this.grid.length === 0) throw new ValueError("This model has no parameters, and so no ranks to reduce.");
    let copy = copyOf(data);
    // A few wild rows would be all of every error. A refinement tells which they are in this data.
    if (this.report.outliers.length > 0 && !this.#plant) {
      const checked = await this.reduce({ ...refinement, data: copy, iterations: 1 });
      checked.dispose();
      copy = withoutRows(copy as VaryingData, checked.report.outliers);
    }
    const errorOf = (model: VaryingModel) => {
      try {
        return model.evaluate(copy, { clamp: options.clamp ?? false }).relativeError;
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
    const net = this.at(
      this.grid.map(() => 0),
      { clamp: true },
    );
    const weights = net.getWeights();
    net.dispose();
    return writeModel("VaryingModel", toFile(this.#handle.get(), weights, this.#findings), this.metadata, options);
  }

  dispose(): void {
    this.#handle.dispose();
  }

  get [Symbol.toStringTag](): string {
    return "VaryingModel";
  }
}
