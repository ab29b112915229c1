import { exporting, outputShapeOf, type VaryingParts } from "../export/model.js";
import type { MatrixNet } from "../network/matrix-net.js";
import { checkNames, refuse } from "../options.js";
import { sizeOf } from "../tensor.js";
import type { VaryingModel } from "../varying/varying-model.js";
import { columnsComment } from "./comment.js";
import { dynamicsDefinitions, signaturesOf } from "./dynamics.js";
import { addNetwork } from "./network.js";
import { Source } from "./source.js";
import { addWeights, clampInputs } from "./varying.js";

export interface COptions {
  /** Starts every name in the header. Default: `"model"`. */
  name?: string;
}

// A thread's stack may be no larger than this. Larger arrays are static.
const mostStackBytes = 512 * 1024;

function writeHeader(name: string, net: MatrixNet, varying?: VaryingParts): string {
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

  const bytes = Float32Array.BYTES_PER_ELEMENT * [...source.arrays.values()].reduce((a, b) => a + b);
  const isStatic = bytes > mostStackBytes;
  const signature = `void ${name}_predict(${varying ? "const float* parameters, " : ""}const float* inputs, float* outputs)`;
  const comment = [
    `${name}: ${dynamics ? "a dynamic system" : varying ? "a parameter-varying network" : "a matrix network"}, exported by modenet as C99. Link with -lm.`,
    "",
    ...(dynamics ? Object.values(signaturesOf(name)) : [signature]).map((line) => `  ${line};`),
    "",
    ...columnsComment(net, varying),
    isStatic
      ? `It works in ${bytes} static bytes, so only one thread may call it at a time.`
      : `It keeps no state${dynamics ? " but that struct" : ""}, and works in ${bytes} bytes of stack.`,
  ];
  const counts = {
    ...(varying && { PARAMETERS: varying.intervals.length }),
    INPUTS: sizeOf(net.config.input),
    OUTPUTS: sizeOf(outputShapeOf(net)),
    ...(dynamics && { STATES: dynamics.start.length, STEP_INPUTS: dynamics.inputs, STEP_OUTPUTS: dynamics.outputs }),
  };
  const statements = [
    ...[...source.arrays].map(([array, length]) => `${isStatic ? "static " : ""}float ${array}[${length}];`),
    ...source.body,
  ];
  const guard = `MODENET_${name}_H`;
  const parts = [
    `/*\n${comment.map((line) => ` * ${line}`.trimEnd()).join("\n")}\n */\n#ifndef ${guard}\n#define ${guard}`,
    "#include <math.h>",
    Object.entries(counts)
      .map(([role, count]) => `#define ${name.toUpperCase()}_${role} ${count}`)
      .join("\n"),
    ...source.definitions,
    `static inline ${signature} {\n${statements.map((line) => line && `  ${line}`).join("\n")}\n}`,
    ...stepping,
    "#endif\n",
  ];
  return parts.join("\n\n");
}

/**
 * The text of one C99 header that computes `predict` in float32, with no allocation and only `math.h`. A dynamic model
 * also gets a state, and functions that reset and step it.
 */
export function toC(model: MatrixNet | VaryingModel, options: COptions = {}): string {
  checkNames(options, ["name"]);
  const { name = "model" } = options;
  if (typeof name !== "string" || !/^[A-Za-z]\w*$/.test(name))
    refuse("name", name, "a C identifier: a letter, and then letters, digits or underscores");
  return exporting(model, (net, varying) => writeHeader(name, net, varying));
}
