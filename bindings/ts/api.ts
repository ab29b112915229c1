/// <reference lib="esnext.disposable" preserve="true" />

export * from "./errors.js";
export type { Metadata, Model } from "./model.js";
export { MatrixNet } from "./network/matrix-net.js";
export type * from "./network/types.js";
export { BilinearModel, type BilinearModelOptions } from "./online/bilinear-model.js";
export { FieldForecaster, type FieldForecasterOptions } from "./online/field-forecaster.js";
export { type Memory, memory } from "./runtime/heap.js";
export type { InitOptions, Runtime, Simd, WasmFile } from "./runtime/init.js";
export type { JobOptions } from "./runtime/job.js";
export { Classifier } from "./teach/classifier.js";
export type * from "./teach/types.js";
export type { NumberArray, Tensor, TensorLike, TypedArray } from "./tensor.js";
export { type HosvdOptions, hosvd, reconstruct, type Tucker } from "./tensors/hosvd.js";
export { fold, modeProduct, unfold } from "./tensors/mode-product.js";
export type { RangeOptions } from "./tensors/range-options.js";
export { type TpModel, type TpOptions, tpTransform } from "./tensors/tp-transform.js";
export type * from "./varying/dynamic-types.js";
export type { Stepper } from "./varying/stepper.js";
export type * from "./varying/types.js";
export { VaryingModel } from "./varying/varying-model.js";
