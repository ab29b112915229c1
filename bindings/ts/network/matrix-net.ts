import { answer, type Batch } from "../batch.js";
import { ShapeError } from "../errors.js";
import { completing, type ModelBytes, readModel, requireHolds } from "../files/model-file.js";
import { keysOf, refuse } from "../options.js";
import { core, created, type Raw } from "../runtime/core.js";
import { Handle } from "../runtime/handle.js";
import { heapUpTo, scratch, take } from "../runtime/heap.js";
import { copyIn, copyOut } from "../runtime/named-arrays.js";
import { answerInRuns, type Question } from "../runtime/runs.js";
import { sizeOf, type Tensor, type TensorLike } from "../tensor.js";
import { fit } from "./fit.js";
import { inputsOf, isBytes, placeInputs, placeSamples, type SampleShapes } from "./samples.js";
import { restore, type SavedConfig, save, scalings, weightsOf } from "./saving.js";
import { summarise } from "./summary.js";
import type {
  Evaluation,
  FitOptions,
  History,
  LayerInfo,
  MatrixNetConfig,
  MatrixNetOptions,
  Metrics,
  PaperOptions,
  PartialFitOptions,
  SaveOptions,
  Shape,
  Weights,
} from "./types.js";

let handleOf: (net: MatrixNet) => Handle<Raw.MatrixNet>;

/** For the package's other classes. */
export function rawOf(net: MatrixNet): Raw.MatrixNet {
  return handleOf(net).get();
}

let blank = false;

/** A network whose weights are all zero, for callers that write them or need none. Drawing them is most of `new`. */
export function blankNet(options: MatrixNetOptions): MatrixNet {
  blank = true;
  try {
    return new MatrixNet(options);
  } finally {
    blank = false;
  }
}

/** A network of layers Y = f(A·X·B + C), which learns from matrices without flattening them. */
export class MatrixNet {
  readonly #handle: Handle<Raw.MatrixNet>;
  readonly #shapes: SampleShapes;
  readonly #output: Shape;
  /** The number of trainable weights. */
  readonly parameterCount: number;

  static {
    handleOf = (net) => net.#handle;
  }

  constructor(options: MatrixNetOptions) {
    const raw = created(core().createMatrixNet(options, blank));
    const { input, output } = raw.options() as MatrixNetConfig;
    const classifies = "classes" in output;
    this.#output = classifies ? [output.classes] : output.shape;
    this.#shapes = { input, target: classifies ? [1] : this.#output, classifies };
    this.parameterCount = (raw.layers() as LayerInfo[]).reduce((sum, layer) => sum + layer.parameterCount, 0);
    this.#handle = new Handle(raw, "MatrixNet", 32 * this.parameterCount);
  }

  /** The paper's network: `depth` bilinear layers of the input's size without biases, trained by `"kaczmarz"`. */
  static paper(options: PaperOptions): MatrixNet {
    return new MatrixNet(core().paperOptions(options));
  }

  static load(bytes: ModelBytes): MatrixNet {
    return readModel<SavedConfig, MatrixNet>(bytes, "MatrixNet", (file) => {
      requireHolds(file.tensors, core().countParameters(file.config.network));
      return completing(blankNet(file.config.network), (net) => restore(net.#handle.get(), file));
    });
  }

  /** Options that make this network again, untrained, with every default spelled out. */
  get config(): MatrixNetConfig {
    return this.#handle.get().options();
  }

  /** The layers, then the head if it has weights. */
  get layers(): LayerInfo[] {
    return this.#handle.get().layers();
  }

  /** Trains on raw `x` and on `y`, class indices or targets. A later call goes on from the present weights. */
  fit(x: TensorLike, y: TensorLike, options: FitOptions = {}): Promise<History> {
    return fit(this.#handle, this.#shapes, x, y, options);
  }

  /** Learns from these samples now, once and in their order. Returns how they scored just before. */
  partialFit(x: TensorLike, y: TensorLike, options?: PartialFitOptions): Metrics {
    const net = this.#handle.getIdle("partialFit");
    try {
      const [count, inputs, bytes, targets] = placeSamples(scratch, x, y, this.#shapes);
      const address = scratch.reserve("f64", 2, "metrics");
      net.partialFit(count, inputs, bytes, targets, options, address);
      const { f64 } = heapUpTo(address + 16);
      const loss = f64[address / 8] as number;
      const score = f64[address / 8 + 1] as number;
      return this.#shapes.classifies ? { loss, accuracy: score } : { loss, rmse: score };
    } finally {
      scratch.release();
    }
  }

  /** Class probabilities, or outputs in the targets' units. */
  predict(x: TensorLike): Tensor<Float32Array> {
    const batch = inputsOf(x, this.#shapes);
    return answer(
      batch,
      this.#output,
      answerInRuns(batch, this.#question("predict", batch, "f32", sizeOf(this.#output))),
    );
  }

  /** The most probable class of each sample. */
  classify(x: TensorLike): Int32Array {
    const batch = inputsOf(x, this.#shapes);
    return answerInRuns(batch, this.#question("classify", batch, "i32", 1));
  }

  #question<To extends "f32" | "i32">(
    call: "predict" | "classify",
    { data }: Batch,
    to: To,
    width: number,
  ): Question<To> {
    const net = this.#handle.get();
    const bytes = isBytes(data);
    return {
      from: bytes ? "u8" : "f32",
      to,
      width,
      ask: (count, inputs, first, fetch, outputs) => net[call](count, inputs, bytes, first, fetch, outputs),
    };
  }

  evaluate(x: TensorLike, y: TensorLike): Evaluation {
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
      return Object.values(copyOut<Float32Array>(net.activations(placeInputs(scratch, data), isBytes(data))));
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

  /** Replaces the arrays that are named. A scaling that is set this way is not learned again. */
  setWeights(weights: Record<string, TensorLike>): void {
    const net = this.#handle.getIdle("setWeights");
    if (!keysOf(weights)) refuse("weights", weights, "an object like that of getWeights()");
    const changed = copyIn(net.weights(), weights);
    for (const scaling of scalings) {
      if (changed.some((name) => name.startsWith(`${scaling}.`))) net.settleScaling(scaling === "target");
    }
  }

  /** A safetensors file, for `MatrixNet.load`. */
  save(options: SaveOptions = {}): Uint8Array<ArrayBuffer> {
    return save(this.#handle.get(), options);
  }

  /** Frees the network's memory now. A fit in progress rejects with a `DisposedError`. */
  dispose(): void {
    this.#handle.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
