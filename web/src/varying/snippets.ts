import type { ColumnNames } from "modenet";
import { identifierOf, listed, loading, loadingOnnx, type Snippets } from "../shared/snippets.js";

/** A model's columns, and values with which to call it. */
export interface Call extends Required<ColumnNames> {
  parameters: number[];
  inputs: number[];
}

const comma = (values: number[]) => values.join(", ");

function jsValues({ names, inputNames, parameters, inputs }: Call): string {
  return `const parameters = [${comma(parameters)}]; // ${listed(names) || "none"}
const inputs = [${comma(inputs)}]; // ${listed(inputNames) || "none"}`;
}

/** C has no empty arrays, so a function is passed a null pointer for one. */
function cValues({ names, inputNames, parameters, inputs }: Call): string {
  const array = (name: string, values: number[], columns: readonly string[]) =>
    values.length > 0
      ? `  const float ${name}[] = {${comma(values)}}; // ${listed(columns)}`
      : `  const float* ${name} = NULL;`;
  return `${array("parameters", parameters, names)}\n${array("inputs", inputs, inputNames)}`;
}

function cProgram(stem: string, call: Call, statements: string): string {
  return `#include <stdio.h>
#include "${stem}.h"

int main(void) {
${cValues(call)}
  float outputs[${call.outputNames.length}]; // ${listed(call.outputNames)}
${statements}
  printf("%g\\n", outputs[0]);
}`;
}

const onnxRow = (name: string) => `${name}: new Tensor(Float32Array.from(${name}), [1, ${name}.length])`;

export function tableSnippets(stem: string, call: Call): Snippets {
  const outputs = listed(call.outputNames);
  return {
    safetensors: `${loading("VaryingModel", stem)}

${jsValues(call)}
const outputs = model.predict(parameters, inputs);
console.log(...outputs.data); // ${outputs}`,
    onnx: `${loadingOnnx(stem)}

${jsValues(call)}
const { outputs } = await session.run({
  ${onnxRow("parameters")},
  ${onnxRow("inputs")},
});
console.log(...outputs.data); // ${outputs}`,
    h: cProgram(stem, call, `  ${identifierOf(stem)}_predict(parameters, inputs, outputs);`),
  };
}

// As many digits as float32 has.
const stateDigits = 7;

/** Each takes ten steps from `start`, the state in which the records began. */
export function seriesSnippets(stem: string, call: Call, start: number[]): Snippets {
  const [name, outputs] = [identifierOf(stem), listed(call.outputNames)];
  const fed = (["parameters", "inputs"] as const).filter((role) => call[role].length > 0);
  return {
    safetensors: `${loading("VaryingModel", stem)}

${jsValues(call)}
const stepper = model.stepper();
for (let t = 0; t < 10; t++) console.log(...stepper.step(parameters, inputs)); // ${outputs}`,
    onnx: `${loadingOnnx(stem)}

${jsValues(call)}
const start = [${comma(start.map((value) => Number(value.toPrecision(stateDigits))))}];
let state = new Tensor(Float32Array.from(start), [1, start.length]);
for (let t = 0; t < 10; t++) {
  const { outputs, nextState } = await session.run({
${[...fed.map(onnxRow), "state"].map((feed) => `    ${feed},`).join("\n")}
  });
  console.log(...outputs.data); // ${outputs}
  state = nextState;
}`,
    h: cProgram(
      stem,
      call,
      `  ${name}_state state;
  ${name}_reset(&state);
  for (int t = 0; t < 10; ++t) ${name}_step(&state, parameters, inputs, outputs);`,
    ),
  };
}
