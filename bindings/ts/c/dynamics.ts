import { layoutOf } from "../export/dynamics.js";
import type { Dynamics } from "../varying/dynamic-types.js";
import { clamp } from "./helpers.js";
import { float, type Source } from "./source.js";

export const signaturesOf = (name: string) => ({
  reset: `void ${name}_reset(${name}_state* state)`,
  step: `void ${name}_step(${name}_state* state, const float* parameters, const float* inputs, float* outputs)`,
});

/** A model from an older file answers its first step with its outputs at rest, and takes those inputs for all earlier. */
function firstStep(source: Source, dynamics: Dynamics): string[] {
  const { inputs, outputs, moves } = dynamics;
  const { firstInput } = layoutOf(dynamics);
  const inputOf = (regressor: number): number =>
    regressor < firstInput + inputs ? regressor - firstInput : inputOf(moves[regressor - inputs]?.[0] as number);
  const past = moves.slice(firstInput).map(([regressor]) => inputOf(regressor));
  return [
    "if (!state->started) {",
    "  state->started = 1;",
    ...(past.length > 0
      ? [
          `  for (int i = 0; i < ${past.length}; ++i) x[${firstInput} + i] = inputs[${source.table("past", past, "int")}[i]];`,
        ]
      : []),
    `  for (int i = 0; i < ${outputs}; ++i) outputs[i] = x[i];`,
    "  return;",
    "}",
  ];
}

function stepStatements(source: Source, name: string, dynamics: Dynamics): string[] {
  const { inputs, outputs, members, moves, limits } = dynamics;
  const { order, firstInput, steps, averaged } = layoutOf(dynamics);
  const size = moves.length;
  const [carried, added] = ["carried", "added"].map((label, k) =>
    source.table(
      label,
      moves.map((move) => move[k] as number),
      "int",
    ),
  );
  const held = limits && [source.table("low", limits.low), source.table("high", limits.high)].map((end) => `${end}[i]`);
  const [each, own] = [`for (int k = 1; k < ${members}; ++k)`, `x[${order} * k + i]`];
  const plain = ["outputs[i] = x[i];", `${each} outputs[i] += ${own};`, `outputs[i] /= ${float(members)};`];
  const trimmed = [
    "float sum = x[i], lowest = x[i], highest = x[i];",
    `${each} {`,
    `  sum += ${own};`,
    `  lowest = fminf(lowest, ${own});`,
    `  highest = fmaxf(highest, ${own});`,
    "}",
    `outputs[i] = (sum - lowest - highest) / ${float(averaged)};`,
  ];
  return [
    "float* x = state->values;",
    `float regressors[${size + inputs}], steps[${steps}];`,
    ...(limits ? [] : firstStep(source, dynamics)),
    `for (int i = 0; i < ${size}; ++i) regressors[i < ${firstInput} ? i : i + ${inputs}] = x[i];`,
    inputs > 0 ? `for (int i = 0; i < ${inputs}; ++i) regressors[${firstInput} + i] = inputs[i];` : "(void)inputs;",
    `${name}_predict(parameters, regressors, steps);`,
    "/* A slow state's step may be below its last digit, so what rounding loses is added to the next. */",
    `for (int i = 0; i < ${size}; ++i) {`,
    `  const float from = ${carried}[i] < 0 ? 0.0f : regressors[${carried}[i]];`,
    `  const float step = (${added}[i] < 0 ? 0.0f : steps[${added}[i]]) + state->lost[i];`,
    "  x[i] = from + step;",
    "  state->lost[i] = step - (x[i] - from);",
    "}",
    ...(held ? [`for (int i = 0; i < ${firstInput}; ++i) x[i] = ${source.call(clamp, "x[i]", ...held)};`] : []),
    `for (int i = 0; i < ${outputs}; ++i) {`,
    ...(averaged < members ? trimmed : plain).map((line) => `  ${line}`),
    "}",
  ];
}

/** The state's type, and the functions that follow `predict`. */
export function dynamicsDefinitions(source: Source, name: string, dynamics: Dynamics): string[] {
  const { start, limits } = dynamics;
  const { reset, step } = signaturesOf(name);
  const block = (lines: string[]) => `{\n${lines.map((line) => `  ${line}`).join("\n")}\n}`;
  const fields = [
    `float values[${start.length}];`,
    `float lost[${start.length}];`,
    ...(limits ? [] : ["int started;"]),
  ];
  const resetting = [
    `for (int i = 0; i < ${start.length}; ++i) {`,
    `  state->values[i] = ${source.table("start", start)}[i];`,
    "  state->lost[i] = 0.0f;",
    "}",
    ...(limits ? [] : ["state->started = 0;"]),
  ];
  return [
    `typedef struct ${block(fields)} ${name}_state;`,
    `static inline ${reset} ${block(resetting)}`,
    `static inline ${step} ${block(stepStatements(source, name, dynamics))}`,
  ];
}
