import { classifierParts } from "../export/classifier.js";
import { exporting, outputShapeOf, type VaryingParts } from "../export/model.js";
import type { MatrixNet } from "../network/matrix-net.js";
import { checkNames, refuse } from "../options.js";
import type { Classifier } from "../teach/classifier.js";
import { sizeOf } from "../tensor.js";
import type { VaryingModel } from "../varying/varying-model.js";
import { classifierHeader } from "./classifier.js";
import { columnsComment } from "./comment.js";
import { dynamicsDefinitions, signaturesOf } from "./dynamics.js";
import { writeHeader } from "./header.js";
import { addNetwork } from "./network.js";
import { Source } from "./source.js";
import { addWeights, clampInputs } from "./varying.js";

export interface COptions {
  /** Starts every name in the header. Default: `"model"`. */
  name?: string;
  /** For a `Classifier` of series: the steps that it takes. Default: the usual length of its examples. */
  length?: number;
}

function networkHeader(name: string, net: MatrixNet, varying?: VaryingParts): string {
  const source = new Source(name);
  if (varying && varying.intervals.length > 0) {
    const pointers = addWeights(source, varying);
    addNetwork(source, net, clampInputs(source, varying), (array) => pointers.get(array) as string);
  } else {
    if (varying) source.body.push("(void)parameters;");
    addNetwork(source, net, "inputs");
  }
  const dynamics = varying?.dynamics;
  const stepping = dynamics ? dynamicsDefinitions(source, name, dynamics) : [];

  const signature = `void ${name}_predict(${varying ? "const float* parameters, " : ""}const float* inputs, float* outputs)`;
  const counts = {
    ...(varying && { PARAMETERS: varying.intervals.length }),
    INPUTS: sizeOf(net.config.input),
    OUTPUTS: sizeOf(outputShapeOf(net)),
    ...(dynamics && { STATES: dynamics.start.length, STEP_INPUTS: dynamics.inputs, STEP_OUTPUTS: dynamics.outputs }),
  };
  return writeHeader(name, source, {
    title: dynamics ? "a dynamic system" : varying ? "a parameter-varying network" : "a matrix network",
    signature,
    calls: dynamics ? Object.values(signaturesOf(name)) : [signature],
    usage: columnsComment(net, varying),
    counts,
    after: stepping,
    hasState: Boolean(dynamics),
  });
}

/**
 * The text of one C99 header that computes `predict` in float32, with no allocation and only `math.h`. A dynamic model
 * also gets a state, and functions that reset and step it. A classifier gets `classify` and `label`.
 */
export function toC(model: MatrixNet | VaryingModel | Classifier, options: COptions = {}): string {
  checkNames(options, ["name", "length"]);
  const { name = "model" } = options;
  if (typeof name !== "string" || !/^[A-Za-z]\w*$/.test(name))
    refuse("name", name, "a C identifier: a letter, and then letters, digits or underscores");
  const classifier = classifierParts(model, options.length);
  if (classifier) return classifierHeader(name, classifier);
  return exporting(model, (net, varying) => networkHeader(name, net, varying));
}
