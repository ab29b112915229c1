import { toBatch } from "../batch.js";
import { completing, fill, type ModelBytes, readModel, requireHolds, writeModel } from "../files/model-file.js";
import { Model } from "../model.js";
import type { SaveOptions, Shape } from "../network/types.js";
import { core, created, type Raw } from "../runtime/core.js";
import { Handle } from "../runtime/handle.js";
import { scratch } from "../runtime/heap.js";
import { copyOut } from "../runtime/named-arrays.js";
import { sizeOf, type Tensor, type TensorLike } from "../tensor.js";
import { framesAhead } from "./frames.js";

export interface FieldForecasterOptions {
  /** `[rows, cols]` */
  shape: Shape;
  /** How many past frames a forecast draws on. Default: 2, which is enough to see a trend. */
  lags?: number;
  /** As in `BilinearModel`. Default: 0.9. */
  smoothing?: number;
}

/** Forecasts a sequence of 2-D fields in any unit, with a `BilinearModel` that learns from each new frame. */
export class FieldForecaster extends Model {
  readonly #handle: Handle<Raw.FieldForecaster>;
  readonly #shape: Shape;

  constructor(options: FieldForecasterOptions) {
    super();
    const raw = created(core().createFieldForecaster(options));
    this.#shape = raw.options().shape;
    this.#handle = new Handle(raw, "FieldForecaster", 64 * sizeOf(this.#shape));
  }

  static load(bytes: ModelBytes): FieldForecaster {
    return readModel<FieldForecasterOptions, FieldForecaster>(bytes, "FieldForecaster", ({ config, tensors }) => {
      requireHolds(tensors, core().countFieldForecaster(config));
      return completing(new FieldForecaster(config), (model) => fill(model.#handle.get().state(), tensors));
    });
  }

  /** Takes the next frame, or several. Returns the RMS error of the one-step forecasts that it would have given. */
  observe(frames: TensorLike): number {
    const model = this.#handle.get();
    const { data, count } = toBatch(frames, this.#shape, "frames", "this forecaster", Float64Array);
    try {
      return model.observe(count, scratch.put("f64", data, "frames"));
    } finally {
      scratch.release();
    }
  }

  /**
   * The next frame; or, with `steps`, so many as [steps, rows, cols]. They are float32, unless the field varies too
   * little beside its size for that.
   */
  forecast(steps?: number): Tensor<Float32Array | Float64Array> {
    const model = this.#handle.get();
    const { shape, data } = framesAhead("f64", this.#shape, steps, (ahead, frames) => model.forecast(ahead, frames));
    return { shape, data: model.isBlurred() ? data : new Float32Array(data) };
  }

  /** A safetensors file, for `FieldForecaster.load`. */
  save(options: SaveOptions = {}): Uint8Array<ArrayBuffer> {
    const model = this.#handle.get();
    const file = { config: model.options(), tensors: copyOut(model.state()) };
    return writeModel("FieldForecaster", file, this.metadata, options);
  }

  dispose(): void {
    this.#handle.dispose();
  }

  get [Symbol.toStringTag](): string {
    return "FieldForecaster";
  }
}
