import type { MatrixNet } from "../network/matrix-net.js";
import { kindOf, refuse } from "../options.js";
import type { VaryingModel } from "../varying/varying-model.js";
import { Graph } from "./graph.js";
import { addNetwork, outputShapeOf } from "./network.js";
import { varyingWeights } from "./varying.js";

function exportNetwork(net: MatrixNet): Uint8Array<ArrayBuffer> {
  const graph = new Graph();
  const weights = net.getWeights();
  const get = (name: string, shape: number[]) => graph.floats(shape, weights[name]?.data ?? []);
  return graph.finish(
    addNetwork(graph, net, graph.input("input", net.config.input), { byRow: false, get }),
    "output",
    outputShapeOf(net),
  );
}

function exportVarying(model: VaryingModel): Uint8Array<ArrayBuffer> {
  const local = model.at(model.grid.map((knots) => knots[0] as number));
  try {
    const graph = new Graph();
    const weights = varyingWeights(graph, model, local, graph.input("parameters", [model.grid.length]));
    return graph.finish(
      addNetwork(graph, local, graph.input("inputs", local.config.input), weights),
      "outputs",
      outputShapeOf(local),
    );
  } finally {
    local.dispose();
  }
}

/**
 * An ONNX file (opset 13, float32) that computes `predict`, for any batch size and on raw data. A network takes `input`
 * to `output`; a parameter-varying model takes `parameters` and `inputs` to `outputs`.
 */
export function toOnnx(model: MatrixNet | VaryingModel): Uint8Array<ArrayBuffer> {
  if (kindOf(model) === "MatrixNet") return exportNetwork(model as MatrixNet);
  if (kindOf(model) === "VaryingModel") return exportVarying(model as VaryingModel);
  return refuse("model", model, "a MatrixNet or a VaryingModel");
}
