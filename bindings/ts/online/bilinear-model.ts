import { answer, requireSameCount, toBatch } from "../batch.js";
import { ShapeError } from "../errors.js";
import { completing, fill, type ModelBytes, readModel, requireHolds, writeModel } from "../files/model-file.js";
import { Model } from "../model.js";
import type { Activation, SaveOptions, Shape } from "../network/types.js";
import { core, created, type Raw } from "../runtime/core.js";
import { Handle } from "../runtime/handle.js";
import { scratch } from "../runtime/heap.js";
import { copyIn, copyOut } from "../runtime/named-arrays.js";
import { answerInRuns } from "../runtime/runs.js";
import { sizeOf, type Tensor, type TensorLike } from "../tensor.js";
import { framesAhead } from "./frames.js";

export interface BilinearModelOptions {
  /** `[rows, cols]` */
  input: Shape;
  /** Default: the input's shape. */
  output?: Shape;
  /** `"kaczmarz"` finds its own step; `"gradient"` takes `learningRate`. Default: `"kaczmarz"`. */
  rule?: "kaczmarz" | "gradient";
  /** β, from 0 (the optimal step, fastest on clean data) to 1 (filters the most noise). Default: 0.9. */
  smoothing?: number;
  /** Default: 0.001. */
  learningRate?: number;
  /** Default: `"identity"`. */
  activation?: Activation;
}

const owner = "this model";

/** Y = f(A·X·B), learned one sample at a time. */
export class BilinearModel extends Model {
  readonly #handle: Handle<Raw.BilinearModel>;
  readonly #input: Shape;
  readonly #output: Shape;

  constructor(options: BilinearModelOptions) {
    super();
    const raw = created(core().createBilinearModel(options));
    ({ input: this.#input, output: this.#output } = raw.options());
    this.#handle = new Handle(raw, "BilinearModel", 16 * (sizeOf(this.#input) + sizeOf(this.#output)));
  }

  static load(bytes: ModelBytes): BilinearModel {
    return readModel<BilinearModelOptions, BilinearModel>(bytes, "BilinearModel", ({ config, tensors }) => {
      requireHolds(tensors, core().countBilinearModel(config));
      return completing(new BilinearModel(config), (model) => fill(model.#handle.get().state(), tensors));
    });
  }

  /** The options, with every default spelled out. */
  get config(): BilinearModelOptions {
    return this.#handle.get().options();
  }

  /** A copy of A, [output rows, input rows]. Assign to replace it. */
  get a(): Tensor<Float32Array> {
    return copyOut(this.#handle.get().state()).a as Tensor<Float32Array>;
  }
  set a(a: TensorLike) {
    copyIn(this.#handle.get().state(), { a });
  }

  /** A copy of B, [input cols, output cols]. Assign to replace it. */
  get b(): Tensor<Float32Array> {
    return copyOut(this.#handle.get().state()).b as Tensor<Float32Array>;
  }
  set b(b: TensorLike) {
    copyIn(this.#handle.get().state(), { b });
  }

  /** Learns from one sample, or from a sequence in its order. Returns the RMS error before learning. */
  update(x: TensorLike, y: TensorLike): number {
    const model = this.#handle.get();
    const inputs = toBatch(x, this.#input, "x", owner);
    const targets = toBatch(y, this.#output, "y", owner);
    requireSameCount(inputs, "x", targets, "y");
    try {
      return model.update(inputs.count, scratch.put("f32", inputs.data, "x"), scratch.put("f32", targets.data, "y"));
    } finally {
      scratch.release();
    }
  }

  predict(x: TensorLike): Tensor<Float32Array> {
    const model = this.#handle.get();
    const inputs = toBatch(x, this.#input, "x", owner);
    const ask = model.predict.bind(model);
    return answer(
      inputs,
      this.#output,
      answerInRuns(inputs, { from: "f32", to: "f32", width: sizeOf(this.#output), ask }),
    );
  }

  /** The `steps` fields after `x`, each predicted from the one before, as [steps, rows, cols]. */
  forecast(x: TensorLike, steps?: number): Tensor<Float32Array> {
    const model = this.#handle.get();
    const { data, count } = toBatch(x, this.#input, "x", owner);
    if (count !== 1) throw new ShapeError(`x holds ${count} fields, but forecast starts from one.`);
    return framesAhead("f32", this.#output, steps, (ahead, frames) =>
      model.forecast(scratch.put("f32", data, "x"), ahead, frames),
    );
  }

  /** A safetensors file, for `BilinearModel.load`. It always holds the rule's state. */
  save(options: SaveOptions = {}): Uint8Array<ArrayBuffer> {
    const file = { config: this.config, tensors: copyOut(this.#handle.get().state()) };
    return writeModel("BilinearModel", file, this.metadata, options);
  }

  dispose(): void {
    this.#handle.dispose();
  }

  get [Symbol.toStringTag](): string {
    return "BilinearModel";
  }
}
