import {
  BilinearModel,
  DisposedError,
  DivergenceError,
  hosvd,
  MatrixNet,
  memory,
  OutOfMemoryError,
  ShapeError,
  ValueError,
  VaryingModel,
} from "modenet";
import { describe, expect, test } from "vitest";
import { evenly, expectError, mapped, normals, sampleOf, stripes, tabulate } from "./support.js";

const spec = { input: [6, 8], output: { classes: 3 } };
const { x, y } = stripes(90);
const withValue = (value) => mapped(x, (old, i) => (i === 48 * 80 + 11 ? value : old));
const withLabel = (label) => Array.from(y, (old, i) => (i === 7 ? label : old));
const endless = { epochs: 1e9 };

describe("a refused call names its cause and leaves the model as it was", () => {
  test.each([
    [
      "a wrong shape",
      normals([90, 8, 6]),
      y,
      {},
      ShapeError,
      "x has shape [90, 8, 6], but this network takes [n, 6, 8].",
    ],
    ["too few labels", x, y.subarray(1), {}, ShapeError, "x has 90 samples and y has 89"],
    ["one-hot labels", x, normals([90, 3]), {}, ShapeError, "one class index"],
    [
      "a short array",
      { shape: x.shape, data: x.data.subarray(1) },
      y,
      {},
      ShapeError,
      "4320 values, but its data has 4319",
    ],
    ["ragged arrays", [[[1, 2], [3]]], [0], {}, ShapeError, "x[0][1] is an array of length 1"],
    ["text among numbers", [[[1, "2"]]], [0], {}, ValueError, 'x[0][0][1] is "2"'],
    ["no data", [], [], {}, ShapeError, "no samples"],
    ["no labels", x, undefined, {}, ValueError, "y is missing"],
    ["NaN", withValue(Number.NaN), y, {}, ValueError, "x[80, 1, 3] is NaN"],
    ["infinity", withValue(-Infinity), y, {}, ValueError, "x[80, 1, 3] is -Infinity"],
    [
      "a label out of range",
      x,
      withLabel(3),
      {},
      ValueError,
      "y[7] is 3, but a label must be a whole number from 0 to 2.",
    ],
    ["a fractional label", x, withLabel(1.5), {}, ValueError, "y[7] is 1.5"],
    ["an unknown option", x, y, { learningrate: 1 }, ValueError, 'Did you mean "learningRate"?'],
    ["an unknown inner option", x, y, { augment: { rotate: 1 } }, ValueError, 'in augment. Did you mean "rotation"?'],
    ["an unknown optimizer", x, y, { optimizer: "adagrad" }, ValueError, '"adam", "sgd" or "kaczmarz"'],
    ["a number as text", x, y, { batchSize: "8" }, ValueError, 'batchSize is "8"'],
    ["a negative rate", x, y, { learningRate: -1 }, ValueError, "learningRate is -1"],
    ["an option of another optimizer", x, y, { smoothing: 0.5 }, ValueError, "applies only to"],
  ])("%s", async (_, inputs, targets, options, kind, message) => {
    const net = new MatrixNet(spec);
    net.partialFit(x, y);
    const before = net.save({ optimizer: true });
    expectError(() => net.partialFit(inputs, targets, options), kind, message);
    const error = await net.fit(inputs, targets, options).catch((reason) => reason);
    expect(error).toBeInstanceOf(kind);
    expect(error.message).toContain(message);
    expect(net.save({ optimizer: true })).toEqual(before);
  });

  test("bad validation data and weights", async () => {
    const net = new MatrixNet(spec);
    const before = net.save();
    await expect(net.fit(x, y, { validation: { x, y: withLabel(9) } })).rejects.toThrow("validation.y[7] is 9");
    await expect(net.fit(x, y, { patience: 2 })).rejects.toThrow("a fit with validation");
    expectError(
      () => net.setWeights({ "head.bias": [1, 2, 3], "layers.0.a": [1] }),
      ShapeError,
      "layers.0.a has shape [1]",
    );
    expectError(() => net.setWeights({ "head.bias": [1, 2, 1e39] }), ValueError, "finite");
    expectError(() => net.setWeights({ "head.bais": [1, 2, 3] }), ValueError, 'Did you mean "head.bias"?');
    expectError(() => net.setWeights(Promise.resolve({})), ValueError, "a promise that was not awaited");
    expect(net.save()).toEqual(before);
  });

  test("a detached array", () => {
    const data = new Float32Array(48);
    structuredClone(data, { transfer: [data.buffer] });
    const net = new MatrixNet(spec);
    for (const value of [data, { shape: [6, 8], data }]) expectError(() => net.predict(value), ValueError, "detached");
  });
});

test("only a name that is near is suggested", async () => {
  expectError(() => new MatrixNet({ ...spec, labels: [] }), ValueError, '"labels". The options are');
  expectError(() => new MatrixNet({ ...spec, sede: 1 }), ValueError, 'Did you mean "seed"?');
  await expect(new MatrixNet(spec).fit(x, y, { freeze: true })).rejects.toThrow('"freeze". The options are');
});

test("reductionReport reads its data only before it yields", async () => {
  const data = tabulate([[0], [1], [2]], evenly(0, 1, 8), ([p], input) => p * input);
  const model = await VaryingModel.fit(data);
  const options = { ranks: [1, 2], refine: true };
  const expected = await model.reductionReport(data, options);
  const report = model.reductionReport(data, options);
  for (const row of data.outputs) row[0] = 7;
  options.ranks.pop();
  expect(await report).toEqual(expected);
});

test.each([
  [{ ...spec, layer: [] }, ValueError, 'Did you mean "layers"?'],
  [{ input: [6, 8] }, ValueError, "output is missing"],
  [{ ...spec, input: [0, 8] }, ShapeError, "at least 1"],
  [{ ...spec, input: [2.5, 8] }, ValueError, "input[0] is 2.5"],
  [{ ...spec, layers: [{ shape: [4, 4], residual: true }] }, ShapeError, "must be that of its input, [6, 8]"],
  [{ ...spec, input: [65_536, 65_536] }, OutOfMemoryError, "limit"],
  [{ ...spec, input: [2 ** 32, 1] }, ValueError, "within"],
  [{ ...spec, input: [2048, 2048], layers: [2 ** 20] }, ShapeError, "limit of 16777216 weights"],
  [{ ...spec, input: [1, 2 ** 22], layers: [[2 ** 22, 1]] }, ShapeError, "limit"],
])("the constructor refuses %j", (options, kind, message) => {
  expectError(() => new MatrixNet(options), kind, message);
});

test("constant data gives a right result", async () => {
  const constant = mapped(x, () => 7);
  const net = new MatrixNet(spec);
  await net.fit(
    constant,
    Array.from(y, (label) => Number(label > 0)),
    { labelSmoothing: 0 },
  );
  expect(net.predict(sampleOf(constant, 0)).data[1]).toBeCloseTo(2 / 3, 1);
  const regression = new MatrixNet({ ...spec, output: { shape: [1] } });
  await regression.fit(
    x,
    Array.from(y, () => 290),
    { epochs: 20 },
  );
  expect(regression.predict(sampleOf(x, 0)).data[0]).toBeCloseTo(290, 1);
});

test("a diverging run keeps finite weights, and can be trained on", async () => {
  const net = new MatrixNet(spec);
  await expect(net.fit(x, y, { optimizer: "sgd", learningRate: 1e12 })).rejects.toThrow(DivergenceError);
  expect(net.predict(x).data.every(Number.isFinite)).toBe(true);
  await net.fit(x, y, { epochs: 20 });
  expect(net.evaluate(x, y).accuracy).toBeGreaterThan(0.9);
});

describe("during a fit", () => {
  test("an abort ends it within the slice, even inside one huge batch, and training can go on", async () => {
    const big = stripes(30_000, [28, 28]);
    const net = new MatrixNet({ ...spec, input: [28, 28] });
    const controller = new AbortController();
    const reports = [];
    const onProgress = ({ samples }) => {
      reports.push(samples);
      controller.abort("enough");
    };
    await expect(net.fit(big.x, big.y, { batchSize: 30_000, signal: controller.signal, onProgress })).rejects.toBe(
      "enough",
    );
    expect(reports).toHaveLength(1);
    expect(reports[0]).toBeLessThan(10_000);
    expect((await net.fit(big.x, big.y, { epochs: 1 })).epochs[0].accuracy).toBeGreaterThan(0.95);
  });

  test("timers run, predict works, and calls that would change the model are refused", async () => {
    const net = new MatrixNet(spec);
    const controller = new AbortController();
    const running = net.fit(x, y, { ...endless, signal: controller.signal });
    await new Promise((resolve) => setTimeout(resolve, 20));
    expect(net.predict(x).shape).toEqual([90, 3]);
    await expect(net.fit(x, y)).rejects.toThrow("while this MatrixNet is fitting");
    expect(() => net.partialFit(x, y)).toThrow(ValueError);
    expect(() => net.setWeights({})).toThrow(ValueError);
    controller.abort();
    await expect(running).rejects.toThrow(/abort/i);
  });

  test("dispose and a throwing callback end it, and free everything", async () => {
    new MatrixNet(spec)[Symbol.dispose]();
    const before = memory().bytesInUse;
    const net = new MatrixNet(spec);
    const onProgress = () => {
      throw new RangeError("mine");
    };
    await expect(net.fit(x, y, { ...endless, onProgress })).rejects.toThrow("mine");
    await expect(net.fit(x, y, { ...endless, onProgress: () => net.dispose() })).rejects.toThrow(DisposedError);
    expectError(() => net.predict(x), DisposedError, "MatrixNet has been disposed");
    net.dispose();
    expect(memory().bytesInUse).toBeLessThanOrEqual(before);
  });

  test("two models train at once as each would alone", async () => {
    const nets = [1, 2, 1].map((seed) => new MatrixNet({ ...spec, seed }));
    const fit = (net) => net.fit(x, y, { epochs: 150, onProgress: () => net.predict(x) });
    await Promise.all(nets.slice(0, 2).map(fit));
    await fit(nets[2]);
    expect(nets[0].getWeights()).toEqual(nets[2].getWeights());
  });
});

describe("the heap", () => {
  async function expectFlat(rounds, cycle) {
    await cycle();
    const before = memory();
    for (let round = 0; round < rounds; round++) await cycle();
    expect(memory().bytesInUse).toBeLessThanOrEqual(before.bytesInUse);
    expect(memory().heapBytes).toBe(before.heapBytes);
  }

  test("is flat over 1,000 cycles of create, fit, save, load and dispose", () =>
    expectFlat(1000, async () => {
      const [net, online] = [new MatrixNet(spec), new BilinearModel({ input: [6, 8] })];
      await net.fit(x, y, { epochs: 1 });
      online.update(x, x);
      for (const model of [
        MatrixNet.load(net.save({ optimizer: true })),
        BilinearModel.load(online.save()),
        net,
        online,
      ])
        model.dispose();
    }));

  test("is flat over parameter-varying fits and decompositions", () => {
    const data = tabulate([[0], [1], [2]], evenly(0, 1, 8), ([p], input) => p * input);
    return expectFlat(50, async () => {
      const model = await VaryingModel.fit(data);
      for (const each of [
        await model.reduce({ ranks: 1, data }),
        VaryingModel.load(model.save()),
        model.at([1]),
        model,
      ])
        each.dispose();
      hosvd(x, { ranks: 2, iterations: 1 });
    });
  });

  test("is flat over 100,000 refused calls", () => {
    const net = new MatrixNet(spec);
    const sample = sampleOf(withValue(Number.NaN), 80);
    const calls = [
      () => net.predict(sample),
      () => net.partialFit(sampleOf(x, 0), 5),
      () => new MatrixNet({ ...spec, sede: 1 }),
      () => hosvd(sample),
    ];
    let refused = 0;
    return expectFlat(25_000, () => {
      for (const call of calls) {
        try {
          call();
        } catch (error) {
          refused += Number(error instanceof ValueError);
        }
      }
    }).then(() => expect(refused).toBe(100_004));
  });

  test("may grow without harm to returned arrays, and refuses what cannot fit", async () => {
    const net = new MatrixNet(spec);
    const [result, weights] = [net.predict(x), net.getWeights()];
    const copies = structuredClone([result, weights]);
    const { heapBytes } = memory();
    const count = Math.ceil(heapBytes / 48);
    net.evaluate({ shape: [count, 6, 8], data: new Uint8Array(48 * count) }, new Uint8Array(count));
    expect(memory().heapBytes).toBeGreaterThan(heapBytes);
    expect([result, weights]).toEqual(copies);

    const huge = { shape: [6e6, 6, 8], data: new Int8Array(48 * 6e6) };
    await expect(net.fit(huge, new Uint8Array(6e6))).rejects.toThrow(OutOfMemoryError);
    expect(net.predict(x)).toEqual(result);
  });

  test("gets back what forgotten models held", async () => {
    const before = memory().bytesInUse;
    for (let i = 0; i < 50; i++) new MatrixNet({ input: [100], layers: [1000], output: { classes: 2 } });
    expect(memory().bytesInUse).toBeGreaterThan(before + 10e6);
    await expect
      .poll(() => {
        globalThis.gc();
        return memory().bytesInUse;
      })
      .toBeLessThan(before + 1e6);
  });
});
