import { exporting, outputShapeOf, type VaryingParts } from "../export/model.js";
import type { MatrixNet } from "../network/matrix-net.js";
import type { VaryingModel } from "../varying/varying-model.js";
import { Graph } from "./graph.js";
import { addNetwork } from "./network.js";
import { clampInputs, varyingWeights } from "./varying.js";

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

function exportVarying(local: MatrixNet, parts: VaryingParts): Uint8Array<ArrayBuffer> {
  const graph = new Graph();
  const weights = varyingWeights(graph, parts, graph.input("parameters", [parts.intervals.length]));
  const inputs = clampInputs(graph, parts, graph.input("inputs", local.config.input));
  return graph.finish(addNetwork(graph, local, inputs, weights), "outputs", outputShapeOf(local), {
    parameters: parts.names,
    inputs: parts.inputNames,
    outputs: parts.outputNames,
  });
}

/**
 * An ONNX file (opset 13, float32) that computes `predict`, for any batch size and on raw data. A network takes `input`
 * to `output`; a parameter-varying model takes `parameters` and `inputs` to `outputs`.
 */
export function toOnnx(model: MatrixNet | VaryingModel): Uint8Array<ArrayBuffer> {
  return exporting(model, (net, varying) => (varying ? exportVarying(net, varying) : exportNetwork(net)));
}
