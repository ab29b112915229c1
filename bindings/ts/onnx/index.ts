import { classifierParts } from "../export/classifier.js";
import { exporting, outputShapeOf, type VaryingParts } from "../export/model.js";
import type { MatrixNet } from "../network/matrix-net.js";
import { checkNames, refuse } from "../options.js";
import type { Classifier } from "../teach/classifier.js";
import type { VaryingModel } from "../varying/varying-model.js";
import { exportClassifier } from "./classifier.js";
import { addStep } from "./dynamics.js";
import { Graph } from "./graph.js";
import { addNetwork, type WeightSource } from "./network.js";
import { clampInputs, varyingWeights } from "./varying.js";

export interface OnnxOptions {
  /** For a dynamic model: one step of its state, and not `predict`. Default: true, unless it was given `outputLags`. */
  step?: boolean;
  /** For a `Classifier` of series: the steps that it takes. Default: the usual length of its examples. */
  length?: number;
}

function fixedWeights(graph: Graph, net: MatrixNet): WeightSource {
  const weights = net.getWeights();
  return { byRow: false, get: (name, shape) => graph.floats(shape, weights[name]?.data ?? []) };
}

function exportNetwork(net: MatrixNet): Uint8Array<ArrayBuffer> {
  const graph = new Graph();
  const value = addNetwork(graph, net, graph.input("input", net.config.input), fixedWeights(graph, net));
  return graph.finish([{ name: "output", value, shape: outputShapeOf(net) }]);
}

function exportVarying(local: MatrixNet, parts: VaryingParts, step?: boolean): Uint8Array<ArrayBuffer> {
  const graph = new Graph();
  const { dynamics, intervals, names: parameters, inputNames: inputs, outputNames: outputs } = parts;
  const weights =
    intervals.length > 0
      ? varyingWeights(graph, parts, graph.input("parameters", [intervals.length]))
      : fixedWeights(graph, local);
  const network = (x: string) => addNetwork(graph, local, x, weights);
  if (dynamics && (step ?? !dynamics.lagsAreState))
    return graph.finish(addStep(graph, dynamics, network), { parameters, inputs, outputs, start: dynamics.start });
  const value = network(clampInputs(graph, parts, graph.input("inputs", local.config.input)));
  const names = dynamics ? { parameters } : { parameters, inputs, outputs };
  return graph.finish([{ name: "outputs", value, shape: outputShapeOf(local) }], names);
}

/**
 * An ONNX file (opset 13, float32) that computes `predict`, for any batch size and on raw data. A network takes `input`
 * to `output`; a parameter-varying model takes `parameters` and `inputs` to `outputs`. A dynamic model's step also
 * takes `state`, and gives `nextState`. A classifier also gives `strangeness`, which is above 0 for none of its classes.
 */
export function toOnnx(
  model: MatrixNet | VaryingModel | Classifier,
  options: OnnxOptions = {},
): Uint8Array<ArrayBuffer> {
  checkNames(options, ["step", "length"]);
  const { step } = options;
  if (step !== undefined && typeof step !== "boolean") refuse("step", step, "true or false");
  const classifier = classifierParts(model, options.length);
  if (classifier && !step) return exportClassifier(classifier);
  if (classifier) refuse("step", step, "left out, unless the model is from fitDynamic");
  return exporting(model, (net, varying) => {
    if (step && !varying?.dynamics) refuse("step", step, "left out, unless the model is from fitDynamic");
    return varying ? exportVarying(net, varying, step) : exportNetwork(net);
  });
}
