import { BilinearModel, MatrixNet, ValueError, VaryingModel } from "modenet";
import { toOnnx } from "modenet/onnx";
import { env, InferenceSession, Tensor } from "onnxruntime-web";
import { expect, test } from "vitest";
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
import { systemsToExport } from "./systems.js";

env.wasm.numThreads = 1;

async function run(model, inputs) {
  const session = await InferenceSession.create(toOnnx(model));
  const feeds = Object.entries(inputs).map(([name, { shape, data }]) => [
    name,
    new Tensor(Float32Array.from(data), shape),
  ]);
  const [{ dims, data }] = Object.values(await session.run(Object.fromEntries(feeds)));
  return { shape: dims, data };
}

function expectSame(actual, expected) {
  expect(actual.shape).toEqual(expected.shape);
  expect(relativeDistance(actual, expected)).toBeLessThan(1e-4);
}

test.each(networksToExport)("ONNX Runtime agrees with the network %j", async (options) => {
  const net = new MatrixNet(options);
  const raw = (count, seed) => mapped(normals([count, ...options.input], seed), (value) => 20 + 3 * value);
  const targets = options.output.classes
    ? stripes(60).y
    : mapped(normals([60, ...options.output.shape]), (value) => 0.1 + 50 * value);
  await net.fit(raw(60, 1), targets, { epochs: 3 });
  for (const count of [1, 7]) expectSame(await run(net, { input: raw(count, 2) }), net.predict(raw(count, 2)));
});

test("ONNX Runtime treats far values as the network does", async () => {
  const x = mapped(normals([200, 2]), (value, i) => (i % 2 ? 9.81 + value / 100 : value));
  const net = new MatrixNet({ input: 2, output: { classes: 2 } });
  await net.fit(
    x,
    Array.from({ length: 200 }, (_, i) => Number(x.data[2 * i] > 0)),
    { epochs: 3 },
  );
  expect([...net.getWeights()["input.tail"].data]).toEqual([1, 2]);
  // A quiet head keeps the probabilities of far inputs from 0 and 1, where any two would agree.
  net.setWeights({ "head.weight": mapped(net.getWeights()["head.weight"], (value) => value / 20) });
  const input = { shape: [4, 2], data: Float32Array.of(-9999, 9.81, 12, 9.8, 0.1, 9.2, 1e20, 1e20) };
  expectSame(await run(net, { input }), net.predict(input));
});

test("ONNX Runtime adds the logarithm of an input that spans decades", async () => {
  const x = mapped(normals([200, 2]), (value, i) => (i % 2 ? value : Math.exp(4 * value)));
  const net = new MatrixNet({ input: 2, output: { classes: 2 } });
  await net.fit(
    x,
    Array.from({ length: 200 }, (_, i) => Number(x.data[2 * i] > 1)),
    { epochs: 3 },
  );
  expect([...net.getWeights()["input.logFactor"].data].map(Math.sign)).toEqual([1, 0]);
  net.setWeights({ "head.weight": mapped(net.getWeights()["head.weight"], (value) => value / 20) });
  const input = { shape: [5, 2], data: Float32Array.of(0, 1, 1e-4, 0, 0.3, -1, -9999, 2, 1e37, 0) };
  expectSame(await run(net, { input }), net.predict(input));
});

test("toOnnx refuses inputs and parameters that float32 would blur, and what is no model", async () => {
  const net = new MatrixNet({ input: 2, output: { classes: 3 } });
  await net.fit(
    mapped(normals([60, 2], 1, Float64Array), (value, i) => (i % 2 ? 1.7e9 + 60 * value : value)),
    stripes(60).y,
    { epochs: 1 },
  );
  expectError(() => toOnnx(net), ValueError, /Element 1 of the input is 1\.[67].*subtract/);
  const model = await VaryingModel.fit(tabulate([[1.7e9], [1.7e9 + 60]], evenly(0, 1, 8), (_, x) => x));
  expectError(() => toOnnx(model), ValueError, "Parameter 0 is 1.7");
  expectError(() => toOnnx("1"), ValueError, 'model is "1"');
});

test("ONNX Runtime agrees with a parameter-varying model, and clamps", async () => {
  const grid = [[250, 260, 290, 300, 330], [1, 2], [7]];
  const data = tabulate(combinations(grid), evenly(0, 1, 16), ([t, load], x) => [
    Math.sin((t * x) / 100),
    load * x * x,
  ]);
  const model = await VaryingModel.fit(data, { hidden: [5, 4] });
  const random = randomSource();
  const parameters = {
    shape: [40, 3],
    data: Float32Array.from({ length: 120 }, (_, i) => [240 + 100 * random(), 1 + random(), 7][i % 3]),
  };
  const inputs = mapped(normals([40, 1]), random);
  expectSame(await run(model, { parameters, inputs }), model.predict(parameters, inputs, { clamp: true }));
});

test("ONNX Runtime agrees with transforms, and the file names the columns", async () => {
  const { data, names, asked } = filterTable();
  const model = await VaryingModel.fit(data, { ...names, transforms: { gain: "log", lag: "asinh" } });
  expect(Object.values(model.report.transforms).flat()).not.toContain("none");
  expectSame(await run(model, asked), model.predict(asked.parameters, asked.inputs, { clamp: true }));
  const local = model.at([0.05]);
  expectSame(await run(local, { input: asked.inputs }), local.predict(asked.inputs));
  const text = Buffer.from(toOnnx(model)).toString();
  for (const list of Object.values(names)) expect(text).toContain(JSON.stringify(list));
});

test("ONNX Runtime agrees with varying matrix networks", async () => {
  const nets = [1, 2, 3].map(
    (seed) => new MatrixNet({ input: [2, 3, 4], layers: [[2, 4, 3]], output: { classes: 3 }, seed }),
  );
  const model = VaryingModel.fromLocalModels([[0, 1, 2]], nets);
  const [parameters, inputs] = [{ shape: [3, 1], data: Float32Array.of(0, 0.7, 2) }, normals([3, 2, 3, 4])];
  expectSame(await run(model, { parameters, inputs }), model.predict(parameters, inputs));
  expect(() => toOnnx(new BilinearModel({ input: [2, 2] }))).toThrow(ValueError);
});

test.each(systemsToExport)(
  "ONNX Runtime steps a system with %s as it simulates",
  async (_, records, options, record) => {
    const plant = await VaryingModel.fitDynamic(records, options);
    const session = await InferenceSession.create(toOnnx(plant, { step: true }));
    const row = (values) => new Tensor(Float32Array.from(values), [1, values.length]);
    const { parameters, inputs, outputs } = record;
    let state = row(plant.describe().dynamics.start);
    const stepped = [];
    for (const t of outputs.keys()) {
      const feeds = {
        state,
        ...(parameters && { parameters: row(parameters) }),
        ...(inputs && { inputs: row([inputs[t]].flat()) }),
      };
      const results = await session.run(feeds);
      state = results.nextState;
      stepped.push(...results.outputs.data);
    }
    expect(relativeDistance(stepped, plant.simulate(parameters ?? [], inputs ?? outputs.length))).toBeLessThan(1e-4);
  },
);

test.each(["series", "stroke", "image", "vector"])("ONNX Runtime agrees with a classifier of kind %s", async (kind) => {
  const { classifier, options, rows, expected } = await exportCase(kind);
  const session = await InferenceSession.create(toOnnx(classifier, options));
  const input = new Tensor(Float32Array.from(rows.flat()), session.inputMetadata[0].shape.with(0, rows.length));
  const { output, strangeness } = await session.run({ input });
  expect([...output.data]).toEqual(
    expected.flatMap(({ probabilities }) => probabilities.map((p) => expect.closeTo(p, 2))),
  );
  expect(Array.from(strangeness.data, (value) => value > 0)).toEqual(expected.map(({ index }) => index < 0));
});
