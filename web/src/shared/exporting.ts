import type { Classifier, MatrixNet, VaryingModel } from "modenet";
import { toC } from "modenet/c";
import { toOnnx } from "modenet/onnx";
import type { Format } from "./snippets.js";

/** The `export` of a handle to this model. `name` starts the names in a C header. */
export const exporterOf =
  (model: MatrixNet | VaryingModel | Classifier) =>
  (format: Format, name: string): BlobPart => {
    if (format === "h") return toC(model, { name });
    return format === "onnx" ? toOnnx(model) : model.save();
  };
