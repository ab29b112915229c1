import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { BilinearModel, MatrixNet, ValueError, VaryingModel } from "modenet";
import { toC } from "modenet/c";
import { afterAll, expect, test } from "vitest";
import { cCompiler } from "../../scripts/toolchain.js";
import { exportCase } from "./gestures.js";
import {
  combinations,
  evenly,
  expectError,
  filterTable,
  mapped,
  networksToExport,
  normals,
  randomSource,
  relativeDistance,
  stripes,
  tabulate,
} from "./support.js";
import { levels, systemsToExport } from "./systems.js";

const folder = mkdtempSync(path.join(tmpdir(), "modenet-c-"));
afterAll(() => rmSync(folder, { recursive: true }));
const strict = "-std=c99 -O2 -pedantic -Wall -Wextra -Wshadow -Wconversion -Wdouble-promotion -Werror".split(" ");

/** Compiles the header twice into one program, which passes each row through it. */
function runRows(model, rows, call, setUp, options = {}) {
  writeFileSync(path.join(folder, "net.h"), toC(model, { name: "net", ...options }));
  writeFileSync(path.join(folder, "other.c"), '#include "net.h"\n#include "net.h"\n');
  writeFileSync(
    path.join(folder, "main.c"),
    `#include <stdio.h>
     #include "net.h"
     int main(void) {
       ${setUp}
       while (fread(row, sizeof row, 1, stdin) == 1) {
         ${call}
         fwrite(outputs, sizeof outputs, 1, stdout);
       }
       return 0;
     }\n`,
  );
  execFileSync(cCompiler(), [...strict, "main.c", "other.c", "-lm", "-o", "net"], { cwd: folder });
  const bytes = execFileSync(path.join(folder, "net"), { input: Float32Array.from(rows.flat()) });
  return new Float32Array(Uint8Array.from(bytes).buffer);
}

function run(model, inputs, parameters) {
  const [count] = inputs.shape;
  const rowOf = ({ data }, i) => [...data.slice((i * data.length) / count, ((i + 1) * data.length) / count)];
  const rows = Array.from({ length: count }, (_, i) => [
    ...(parameters ? rowOf(parameters, i) : []),
    ...rowOf(inputs, i),
  ]);
  const axes = parameters ? "NET_PARAMETERS" : "0";
  const call = `net_predict(${parameters ? "row, " : ""}row + ${axes}, outputs);`;
  return runRows(model, rows, call, `float row[${axes} + NET_INPUTS], outputs[NET_OUTPUTS];`);
}

/** Each row ends in a spare value, since a system may have neither parameters nor inputs. */
function runSteps(plant, { parameters = [], inputs, outputs }) {
  const rows = (inputs ?? outputs).map((input) => [...parameters, ...(inputs ? [input].flat() : []), 0]);
  const setUp = `float row[NET_PARAMETERS + NET_STEP_INPUTS + 1], outputs[NET_STEP_OUTPUTS];
    net_state state;
    net_reset(&state);`;
  return runRows(plant, rows, "net_step(&state, row, row + NET_PARAMETERS, outputs);", setUp);
}

const expectSame = (actual, expected) => expect(relativeDistance(actual, expected)).toBeLessThan(1e-4);

test.each(networksToExport)("C agrees with the network %j, before and after training", async (options) => {
  const net = new MatrixNet(options);
  const raw = (count, seed) => mapped(normals([count, ...options.input], seed), (value) => 20 + 3 * value);
  expectSame(run(net, normals([2, ...options.input])), net.predict(normals([2, ...options.input])));
  await net.fit(raw(60, 1), options.output.classes ? stripes(60).y : normals([60, ...options.output.shape]), {
    epochs: 3,
  });
  expectSame(run(net, raw(7, 2)), net.predict(raw(7, 2)));
});

test("C treats far values and decades as the network does", async () => {
  const x = mapped(normals([200, 3]), (value, i) => [value, 9.81 + value / 100, Math.exp(4 * value)][i % 3]);
  const net = new MatrixNet({ input: 3, output: { classes: 2 } });
  await net.fit(
    x,
    Array.from({ length: 200 }, (_, i) => Number(x.data[3 * i] > Math.log(x.data[3 * i + 2]))),
    { epochs: 3 },
  );
  const weights = net.getWeights();
  expect([...weights["input.tail"].data.slice(0, 2), Math.sign(weights["input.logFactor"].data[2])]).toEqual([1, 2, 1]);
  // A quiet head keeps the probabilities of far inputs from 0 and 1, where any two would agree.
  net.setWeights({ "head.weight": mapped(weights["head.weight"], (value) => value / 20) });
  const inputs = {
    shape: [4, 3],
    data: Float32Array.of(-9999, 9.81, 0, 12, 9.8, 1e-4, 0.1, 9.2, -5, 1e20, 1e20, 1e37),
  };
  expectSame(run(net, inputs), net.predict(inputs));
});

test("C agrees with a varying model of three parameters, and clamps", async () => {
  const grid = [[250, 260, 290, 300, 330], [1, 2], [7]];
  const data = tabulate(combinations(grid), evenly(0, 1, 16), ([t, load], x) => [
    Math.sin((t * x) / 100),
    load * x * x,
  ]);
  const model = await VaryingModel.fit(data, { hidden: [5, 4] });
  const random = randomSource();
  const parameters = mapped(normals([40, 3]), (_, i) => [240 + 100 * random(), 1 + random(), 7][i % 3]);
  const inputs = mapped(normals([40, 1]), () => 1.4 * random() - 0.2);
  expectSame(run(model, inputs, parameters), model.predict(parameters, inputs, { clamp: true }));
  expect([
    ...run(
      model,
      mapped(normals([1, 1]), () => 0.5),
      mapped(normals([1, 3]), () => Number.NaN),
    ),
  ]).toEqual([Number.NaN, Number.NaN]);
});

test("C agrees with varying matrix networks", () => {
  const nets = [1, 2, 3].map(
    (seed) => new MatrixNet({ input: [2, 3, 4], layers: [[2, 4, 3]], output: { classes: 3 }, seed }),
  );
  const model = VaryingModel.fromLocalModels([[0, 1, 2]], nets);
  const [parameters, inputs] = [{ shape: [3, 1], data: Float32Array.of(0, 0.7, 2) }, normals([3, 2, 3, 4])];
  expectSame(run(model, inputs, parameters), model.predict(parameters, inputs));
});

test("C agrees with transforms, and names stay text in its comment", async () => {
  const { data, asked } = filterTable();
  const model = await VaryingModel.fit(data, {
    names: ["*/ #error escaped /*"],
    inputNames: ["m/s °C"],
    outputNames: ["a??/\n#error \\", "\u202e*\\\n/"],
    transforms: { outputs: ["log", "asinh"] },
  });
  const expected = model.predict(asked.parameters, asked.inputs, { clamp: true });
  for (const [i, value] of run(model, asked.inputs, asked.parameters).entries())
    expect(value / expected.data[i]).toBeCloseTo(1, 3);
  const header = toC(model);
  expect(header).toContain('inputs[0]  "m/s °C"  measured from 1 to 10000');
  expect(header).toContain("void model_predict(const float* parameters, const float* inputs, float* outputs)");
  expect(header.match(/^#include.*|\u202e|alloc/gm)).toEqual(["#include <math.h>"]);
});

test("toC refuses a name that is no identifier, values that float32 would blur, and what is no network", async () => {
  const model = await VaryingModel.fit(tabulate([[0], [1]], evenly(1.7e9, 1.7e9 + 60, 8), ([p]) => p));
  expectError(() => toC(model), ValueError, /Element 0 of the input is 1\.7.*subtract/);
  expectError(() => toC(model, { name: "my model" }), ValueError, "C identifier");
  expectError(
    () => toC(new BilinearModel({ input: [2, 2] })),
    ValueError,
    "a MatrixNet, a VaryingModel or a Classifier",
  );
});

test.each(systemsToExport)("C steps a system with %s as it simulates", async (_, records, options, record) => {
  const plant = await VaryingModel.fitDynamic(records, options);
  const { parameters = [], inputs, outputs } = record;
  expectSame(runSteps(plant, record), plant.simulate(parameters, inputs ?? outputs.length));
});

test("C steps a system of format v1 as it simulates", () => {
  const plant = VaryingModel.load(readFileSync(new URL("../fixtures/v1/dynamic-model.safetensors", import.meta.url)));
  const inputs = levels(50, 3, 1);
  expectSame(runSteps(plant, { parameters: [0.6], inputs }), plant.simulate([0.6], inputs));
});

test.each(["series", "stroke", "image", "vector"])("C agrees with a classifier of kind %s", async (kind) => {
  const { classifier, options, rows, expected } = await exportCase(kind);
  const call = `const int index = net_classify(row, outputs);
    outputs[NET_OUTPUTS] = net_label(index) ? (float)index : -1.0f;`;
  const actual = runRows(classifier, rows, call, "float row[NET_INPUTS], outputs[NET_OUTPUTS + 1];", options);
  const numbers = expected.flatMap(({ index, probabilities }) => [...probabilities, index]);
  expect([...actual]).toEqual(numbers.map((value) => expect.closeTo(value, 2)));
  expect(new Set(expected.map(({ index }) => index < 0)).size).toBe(2);
});
