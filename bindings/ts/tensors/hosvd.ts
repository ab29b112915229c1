import { ShapeError, ValueError } from "../errors.js";
import { refuse } from "../options.js";
import { core } from "../runtime/core.js";
import { scratch } from "../runtime/heap.js";
import { formatShape, sameShape, type Tensor, type TensorLike, toTensor } from "../tensor.js";
import { toMatrix } from "./mode-product.js";

type Flags = boolean | readonly Flags[];
type Mask = TensorLike | Flags | "nan";

export interface HosvdOptions {
  /** One for each decomposed mode, or one for all. With a tolerance, they are upper bounds. */
  ranks?: number | readonly number[];
  /** Picks ranks that guarantee this relative error; with a mask, the lowest that reach it on held-out values. */
  tolerance?: number;
  /** The modes to decompose, in that order. Default: all. */
  modes?: readonly number[];
  /** The most sweeps of higher-order orthogonal iteration. Default: 0, or 500 with a mask. */
  iterations?: number;
  /** 1 where `x` is known and 0 where it is missing; or `"nan"`, which takes every NaN as missing. */
  mask?: Mask;
}

/** Plain data. `factors[k]` is [the size of mode `modes[k]`, `ranks[k]`], with orthonormal columns. */
export interface Tucker {
  core: Tensor<Float64Array>;
  factors: Tensor<Float64Array>[];
  modes: number[];
  ranks: number[];
  /** Each mode's spectrum, after the modes before it were truncated. With `ranks` alone, a long mode has only that many. */
  singularValues: Float64Array[];
  /** ‖x − reconstruct(tucker)‖ / ‖x‖. With a mask it is `heldOutError` or, if only `ranks` were given, over the known values. */
  relativeError: number;
  /** With missing values: the error to expect at them, from known ones that were hidden from the fit at first. */
  heldOutError?: number;
}

function observedIn(x: Tensor, mask: Mask): Uint8Array {
  if (mask === "nan") {
    const observed = new Uint8Array(x.data.length);
    for (let i = 0; i < observed.length; i++) observed[i] = Number(!Number.isNaN(x.data[i]));
    return observed;
  }
  const flags = (item: unknown): unknown =>
    Array.isArray(item) ? item.map(flags) : typeof item === "boolean" ? Number(item) : item;
  const { shape, data } = toTensor(flags(mask), "mask");
  if (!sameShape(shape, x.shape) && !sameShape(shape, [x.data.length])) {
    throw new ShapeError(`mask has shape ${formatShape(shape)}, but x has ${formatShape(x.shape)}.`);
  }
  const fault = data.findIndex((flag) => flag !== 0 && flag !== 1);
  if (fault >= 0) throw new ValueError(`mask holds ${data[fault]} at offset ${fault}, but it must hold only 1 and 0.`);
  return new Uint8Array(data);
}

/** The higher-order SVD. With no options it is exact, at the tensor's own ranks. */
export function hosvd(x: TensorLike, options: HosvdOptions = {}): Tucker {
  const tensor = toTensor(x, "x");
  try {
    const mask = options?.mask;
    return core().hosvd(tensor, options, mask === undefined ? 0 : scratch.put("u8", observedIn(tensor, mask), "mask"));
  } finally {
    scratch.release();
  }
}

/** Multiplies a core by its factors. `modes` may be left out when factor k belongs to mode k. */
export function reconstruct(tucker: {
  core: TensorLike;
  factors: readonly TensorLike[];
  modes?: readonly number[];
}): Tensor<Float64Array> {
  if (!Array.isArray(tucker?.factors)) refuse("tucker", tucker, "{ core, factors, modes }");
  const factors = tucker.factors.map((factor, k) => toMatrix(factor, `factors[${k}]`));
  const { modes = factors.map((_, k) => k) } = tucker;
  if (modes?.length !== factors.length) refuse("modes", modes, `one for each of the ${factors.length} factors`);
  return core().reconstruct(toTensor(tucker.core, "core"), factors, modes);
}
