import { answer } from "../batch.js";
import { ShapeError } from "../errors.js";
import { completing, type ModelBytes, readModel, requireHolds } from "../files/model-file.js";
import { Model } from "../model.js";
import { keysOf, refuse } from "../options.js";
import { core, created, type Raw } from "../runtime/core.js";
import { Handle } from "../runtime/handle.js";
import { heapUpTo, scratch, take } from "../runtime/heap.js";
import { copyOut } from "../runtime/named-arrays.js";
import { type AnswerType, answerInRuns, type Question } from "../runtime/runs.js";
import { sizeOf, type Tensor, type TensorLike } from "../tensor.js";
import { fit } from "./fit.js";
import type { Operation } from "./operations.js";
import { codeOf, exactType, inputsOf, placeSamples, queryOf, type SampleShapes, type ValueType } from "./samples.js";
import { restore, type SavedConfig, save } from "./saving.js";
import { setWeights, weightsOf } from "./scaling.js";
import { summarise } from "./summary.js";
import type {
  ClassOutput,
  Evaluation,
  FitOptions,
  History,
  LayerInfo,
  MatrixNetConfig,
  MatrixNetOptions,
  Output,
  PaperOptions,
  PartialFitOptions,
  Prediction,
  SaveOptions,
  Scored,
  Shape,
  UpdateMetrics,
  Weights,
} from "./types.js";

let handleOf: (net: MatrixNet) => Handle<Raw.MatrixNet>;

/** For the package's other classes. */
export function rawOf(net: MatrixNet): Raw.MatrixNet {
  return handleOf(net).get();
}

/** Asks the constructor to draw no weights. It is not exported, so users cannot pass it. */
const noWeights = Symbol();

/** A network whose weights are all zero, for callers that write them or need none. Drawing them is most of `new`. */
export function blankNet(options: MatrixNetOptions): MatrixNet {
  return new MatrixNet(options, noWeights);
}

/** A network of layers Y = f(A·X·B + C), which learns from matrices without flattening them. */
export class MatrixNet<Kind extends Output = Output> extends Model {
  readonly #handle: Handle<Raw.MatrixNet>;
  readonly #shapes: SampleShapes;
  readonly #output: Shape;
  /** The number of trainable weights. */
  readonly parameterCount: number;

  static {
    handleOf = (net) => net.#handle;
  }

  constructor(options: MatrixNetOptions<Kind>);
  /** @internal */
  constructor(options: MatrixNetOptions<Kind>, weights: typeof noWeights);
  constructor(options: MatrixNetOptions<Kind>, weights?: typeof noWeights) {
    super();
    const raw = created(core().createMatrixNet(options, weights === noWeights));
    const { input, output } = raw.options() as MatrixNetConfig;
    const classifies = "classes" in output;
    this.#output = classifies ? [output.classes] : output.shape;
    this.#shapes = { input, target: classifies ? [1] : this.#output, classifies };
    this.parameterCount = (raw.layers() as LayerInfo[]).reduce((sum, layer) => sum + layer.parameterCount, 0);
    this.#handle = new Handle(raw, "MatrixNet", 32 * this.parameterCount);
  }

  /** The paper's network: `depth` bilinear layers of the input's size without biases, trained by `"kaczmarz"`. */
  static paper(options: PaperOptions): MatrixNet<ClassOutput> {
    return new MatrixNet<ClassOutput>(core().paperOptions(options));
  }

  /** Opens a saved network. `load<ClassOutput>` tells TypeScript that it is a classifier. */
  static load<Kind extends Output = Output>(bytes: ModelBytes): MatrixNet<Kind> {
    return readModel<SavedConfig, MatrixNet>(bytes, "MatrixNet", (file) => {
      requireHolds(file.tensors, core().countParameters(file.config.network));
      return completing(blankNet(file.config.network), (net) => restore(net.#handle.get(), file));
    }) as MatrixNet<Kind>;
  }

  /** Options that make this network again, untrained, with every default spelled out. */
  get config(): MatrixNetConfig<Kind> {
    return this.#handle.get().options();
  }

  /** The layers, then the head if it has weights. */
  get layers(): LayerInfo[] {
    return this.#handle.get().layers();
  }

  /** @internal What the network computes, step by step, for the exporters. */
  get operations(): Operation[] {
    return this.#handle.get().operations();
  }

  /** Trains on raw `x` and on `y`, class indices or targets. A later call goes on from the present weights. */
  fit(x: TensorLike, y: TensorLike, options: FitOptions = {}): Promise<History> {
    return fit(this.#handle, this.#shapes, x, y, options);
  }

  /** Learns from these samples now, once and in their order. Returns how they scored just before. */
  partialFit(x: TensorLike, y: TensorLike, options?: PartialFitOptions): Scored<Kind, UpdateMetrics> {
    const net = this.#handle.getIdle("partialFit");
    try {
      const [count, inputs, inputType, targets, targetType] = placeSamples(scratch, x, y, this.#shapes);
      const address = scratch.reserve("f64", 3, "metrics");
      net.partialFit(count, inputs, inputType, targets, targetType, options, address);
      const { f64 } = heapUpTo(address + 24);
      const loss = f64[address / 8] as number;
      const score = f64[address / 8 + 1] as number;
      const outliers = f64[address / 8 + 2] as number;
      const metrics: UpdateMetrics = this.#shapes.classifies ? { loss, accuracy: score } : { loss, rmse: score };
      if (outliers > 0) metrics.outliers = outliers;
      return metrics as Scored<Kind, UpdateMetrics>;
    } finally {
      scratch.release();
    }
  }

  /** Class probabilities, or outputs in the targets' units. */
  predict(x: TensorLike): Prediction<Kind> {
    const [batch, from] = queryOf(x, this.#shapes, this.#handle.get());
    const width = sizeOf(this.#output);
    const question =
      !this.#shapes.classifies && this.#handle.get().blursTargets()
        ? this.#question("predictDoubles", from, "f64", width)
        : this.#question("predict", from, "f32", width);
    return answer(batch, this.#output, answerInRuns<"f32" | "f64">(batch, question)) as Prediction<Kind>;
  }

  /** The most probable class of each sample. */
  classify(x: TensorLike): Int32Array {
    const [batch, from] = queryOf(x, this.#shapes, this.#handle.get());
    return answerInRuns(batch, this.#question("classify", from, "i32", 1));
  }

  #question<To extends AnswerType>(
    call: "predict" | "predictDoubles" | "classify",
    from: ValueType,
    to: To,
    width: number,
  ): Question<To> {
    const net = this.#handle.get();
    const type = codeOf(from);
    return {
      from,
      to,
      width,
      ask: (count, inputs, first, fetch, outputs) => net[call](count, inputs, type, first, fetch, outputs),
    };
  }

  evaluate(x: TensorLike, y: TensorLike): Scored<Kind, Evaluation> {
    const net = this.#handle.get();
    try {
      const samples = placeSamples(scratch, x, y, this.#shapes);
      if (!this.#shapes.classifies) return net.evaluate(...samples, 0);
      const shape = [...this.#output, ...this.#output];
      const counts = scratch.reserve("i32", sizeOf(shape), "The confusion matrix");
      return { ...net.evaluate(...samples, counts), confusion: { shape, data: take("i32", counts, sizeOf(shape)) } };
    } finally {
      scratch.release();
    }
  }

  /** One sample's way through the network: its scaled input, each layer's output, and the head's. */
  activations(sample: TensorLike): Tensor<Float32Array>[] {
    const net = this.#handle.get();
    const { data, count } = inputsOf(sample, this.#shapes, "sample");
    if (count !== 1) throw new ShapeError(`sample holds ${count} samples, but activations takes one.`);
    try {
      const type = exactType(data);
      return Object.values(copyOut<Float32Array>(net.activations(scratch.put(type, data, "sample"), codeOf(type))));
    } finally {
      scratch.release();
    }
  }

  /** A table of the layers, as text. */
  summary(): string {
    return summarise(this.#shapes.input, this.layers, this.parameterCount);
  }

  /** Copies of the weights and, once it has been learned, the scaling. */
  getWeights(): Weights {
    return weightsOf(this.#handle.get());
  }

  /** Replaces the arrays that are named. A scaling that is set by hand, without its `bound`, is never learned again. */
  setWeights(weights: Record<string, TensorLike>): void {
    const net = this.#handle.getIdle("setWeights");
    if (!keysOf(weights)) refuse("weights", weights, "an object like that of getWeights()");
    setWeights(net, weights);
  }

  /** A safetensors file, for `MatrixNet.load`. */
  save(options: SaveOptions = {}): Uint8Array<ArrayBuffer> {
    return save(this.#handle.get(), this.metadata, options);
  }

  /** Frees the network's memory now. A fit in progress rejects with a `DisposedError`. */
  dispose(): void {
    this.#handle.dispose();
  }

  get [Symbol.toStringTag](): string {
    return "MatrixNet";
  }
}
