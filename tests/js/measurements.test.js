import { MatrixNet, memory, ValueError, VaryingModel } from "modenet";
import { beforeAll, describe, expect, test } from "vitest";
import {
  centres,
  combinations,
  coverageOf,
  evenly,
  expectError,
  filterTable,
  randomSource,
  relativeDistance,
  tabulate,
  times,
} from "./support.js";

// All the tables here are simulated, with the faults of measured ones.
const wave = ([p], x) => Math.sin(2 * x + p / 40) * (1 + p / 200);
const xs = evenly(-1, 1, 30);
const levels = [0, 25, 50, 75, 100];
const between = tabulate(combinations([centres(levels)]), xs, wave);
const seeds = [1, 2, 3];

function noisy(points, seed, f = wave, inputs = xs) {
  const random = randomSource(seed);
  const data = tabulate(points, inputs, (p, x) => f(p, x) + 0.02 * random.normal());
  return { ...data, parameters: data.parameters.map((p) => [...p]) };
}
const sweeps = (seed, ...more) => noisy(combinations([[...levels, ...more]]), seed);

describe.each(seeds)("with seed %d, a fit is right between its points despite", (seed) => {
  const fit = async (data, truth = between) => {
    const model = await VaryingModel.fit(data, { seed });
    expect(model.evaluate(truth).relativeError).toBeLessThan(0.03);
    expect(model.report.warnings).toEqual([]);
    return model;
  };

  test.each([50.1, 50.001])("a point at %d beside one at 50", async (twin) => {
    expect((await fit(sweeps(seed, twin))).report.outliers).toEqual([]);
  });

  test.each(["parameters", "inputs", "outputs"])("−9999 in one cell of the %s", async (field) => {
    const data = sweeps(seed);
    data[field][17] = [-9999];
    const model = await fit(data);
    expect(model.report.outliers).toEqual([17]);
    const [{ outputError, refinedOutputError }] = await model.reductionReport(data, {
      ranks: [model.ranks],
      refine: true,
    });
    expect(outputError).toBeCloseTo(model.report.trainingError, 6);
    expect(refinedOutputError).toBeLessThan(0.05);
    expectError(() => model.predict([-500], [0]), ValueError, "0 to 100");
    expectError(() => model.predict([50], [-500]), ValueError, "-1 to 1");
  });

  test("two outputs that are ten times too large", async () => {
    const data = sweeps(seed);
    for (const row of [20, 75]) data.outputs[row][0] *= 10;
    expect((await fit(data)).report.outliers).toEqual([20, 75]);
  });

  test.each(["parameters", "inputs", "outputs"])("an offset of 1.7e9 in the %s", async (field) => {
    const shifted = (data) => ({ ...data, [field]: data[field].map(([value]) => [value + 1.7e9]) });
    await fit(shifted(sweeps(seed)), shifted(between));
  });

  test("points that are decades apart", async () => {
    const f = ([p], x) => Math.tanh(2 * x + Math.log10(p) / 2 + 0.7);
    const at = (points) => tabulate(combinations([points]), xs, f);
    const model = await fit(at([0.001, 0.01, 0.1, 1]), at([0.003, 0.03, 0.3]));
    expect(model.report.trainingError).toBeLessThan(0.005);
    expect([...model.grid[0]]).toEqual([0.001, 0.01, 0.1, 1]);
  });

  test("rows of poor quality, if their weights say so", async () => {
    const [data, random] = [sweeps(seed), randomSource(seed)];
    const weights = data.outputs.map((_, i) => (i % 3 ? 1 : i % 2 ? 0 : 0.002));
    const outputs = data.outputs.map(([y], i) => (i % 3 ? y : y + 0.5 * random.normal()));
    const model = await fit({ ...data, outputs, weights });
    expect(model.evaluate({ ...data, outputs, weights }).relativeError).toBeLessThan(0.05);
  });

  test("having only fifty scattered rows", async () => {
    const random = randomSource(seed);
    const rows = times(50, (i) => [(100 * i) / 49, i < 2 ? 2 * i - 1 : 2 * random() - 1]);
    const model = await VaryingModel.fit(
      {
        parameters: rows.map(([p]) => p),
        inputs: rows.map(([, x]) => x),
        outputs: rows.map(([p, x]) => wave([p], x) + 0.02 * random.normal()),
      },
      { seed },
    );
    expect(model.evaluate(between).relativeError).toBeLessThan(0.06);
  });
});

test("five scattered parameters fit their own rows, and new points as well as the report says", async () => {
  const random = randomSource(4);
  const drag = (p, x) => Math.exp(3 * x) * (1 + 0.3 * p[0] - 0.2 * p[1] * x + 0.1 * p[2] ** 2);
  const hulls = (count, margin) => times(count, () => times(5, () => margin + (1 - 2 * margin) * random()));
  const [data, others] = [hulls(22, 0), hulls(40, 0.2)].map((points) => noisy(points, 1, drag, evenly(0, 1, 14)));
  for (const seed of seeds) {
    const model = await VaryingModel.fit(data, { seed });
    const error = model.evaluate(others).relativeError;
    expect(model.report.trainingError).toBeLessThan(0.01);
    expect(error).toBeLessThan(Math.min(0.02, 2 * model.report.heldOutError));
  }
});

describe("a grid with an unmeasured corner", () => {
  const surface = ([a, b], x) => Math.sin(2 * x + 2 * a) * Math.exp(-b) + a * b;
  const all = combinations([evenly(0, 1, 7), evenly(0, 1, 6)]);
  const isInCorner = ([a, b]) => a > 0.4 && b > 0.3;
  const data = noisy(
    all.filter((p) => !isInCorner(p)),
    1,
    surface,
  );
  let model;
  beforeAll(async () => {
    model = await VaryingModel.fit(data);
  });
  const widthAt = (p, options) => {
    const { lower, upper } = model.interval(p, [0.2], options);
    return upper.data[0] - lower.data[0];
  };

  test("stays sane there, and says that it does not know", () => {
    const corner = tabulate(all.filter(isInCorner), xs, surface);
    expect(model.evaluate(corner).maxError).toBeLessThan(0.5);
    expect(widthAt([1, 1])).toBeGreaterThan(3 * widthAt([0, 0.2]));
    expect(coverageOf(model, corner)).toBeGreaterThan(0.85);
  });

  test("reports its errors, and its intervals hold their level on new rows", () => {
    const fresh = noisy(combinations([[0.08, 0.25], centres(evenly(0, 1, 6))]), 2, surface, evenly(-1, 1, 99));
    expect(model.report.trainingError).toBeCloseTo(model.evaluate(data).relativeError, 9);
    expect(model.report.heldOutError / model.evaluate(fresh).relativeError).toSatisfy(
      (ratio) => ratio > 0.5 && ratio < 2,
    );
    expect(coverageOf(model, fresh)).toSatisfy((share) => share > 0.9 && share < 0.99);
    expect(coverageOf(model, fresh, { level: 0.5 })).toSatisfy((share) => share > 0.4 && share < 0.65);
  });

  test("keeps its report and intervals in its file, but none of its outputs", () => {
    const bytes = model.save();
    const loaded = VaryingModel.load(bytes);
    expect(loaded.report).toEqual(model.report);
    expect(loaded.interval(data.parameters, data.inputs)).toEqual(model.interval(data.parameters, data.inputs));
    const holds = (Type, value) => Buffer.from(bytes).includes(Buffer.from(Type.of(value).buffer));
    expect(data.outputs.filter(([y]) => holds(Float32Array, y) || holds(Float64Array, y))).toEqual([]);
  });

  test("shapes its intervals as its predictions, and refuses a level that is none", () => {
    expect(model.interval([0, 0], [0.2]).lower.shape).toEqual([1]);
    expect(model.interval([0, 0], [[0.2], [0.3]]).upper.shape).toEqual([2, 1]);
    expect(model.interval([0, 0], []).upper.shape).toEqual([0, 1]);
    expect(widthAt([0, -1], { clamp: true })).toBeGreaterThan(3 * widthAt([0, 0]));
    expectError(() => widthAt([0, 0], { level: 95 }), ValueError, "level is 95");
    expectError(() => widthAt([0, -1]), ValueError, "Parameter 1");
  });
});

test("missing outputs are learned from the rows that have them, and are less sure where those are few", async () => {
  const both = (p, x) => [wave(p, x), wave(p, -x)];
  const data = tabulate(combinations([levels]), xs, both);
  const outputs = data.outputs.map(([a, b], i) => [
    i % 3 ? a : Number.NaN,
    data.parameters[i][0] > 80 ? Number.NaN : b,
  ]);
  const model = await VaryingModel.fit({ ...data, outputs });
  expect(model.evaluate(tabulate([[12], [37], [62]], xs, both)).relativeError).toBeLessThan(0.03);
  expect(model.evaluate({ ...data, outputs }).relativeError).toBeCloseTo(model.report.trainingError, 9);
  const [near, far] = [50, 100].map((p) => model.interval([p], [0]));
  expect(far.upper.data[1] - far.lower.data[1]).toBeGreaterThan(3 * (near.upper.data[1] - near.lower.data[1]));
});

test("a fit that cannot learn its own rows says so", async () => {
  const warningOf = async (data, options) => (await VaryingModel.fit(data, options)).report.warnings.join();
  expect(await warningOf(noisy(combinations([levels]), 1, () => 0))).toContain("may be noise");
  expect(await warningOf(sweeps(1), { hidden: 1, ranks: 1 })).toContain("more hidden units");
  expect(await warningOf(noisy([[0], [100]], 1))).toContain("No operating point could be held out");
});

test("values may go a few percent past their range, and no further", async () => {
  const model = await VaryingModel.fit(sweeps(1), { names: ["load"], inputNames: ["slip"] });
  expect(Math.abs(model.predict([103], [1.05]).data[0] - wave([103], 1.05))).toBeLessThan(0.1);
  expectError(() => model.predict([110], [0]), ValueError, 'Parameter "load" is 110');
  expectError(() => model.predict([50], [0, 30]), ValueError, /Input "slip" in row 1 is 30.*-1 to 1.*clamp/);
  expectError(() => model.evaluate({ parameters: [50], inputs: [30], outputs: [0] }), ValueError, '"slip"');
  const { most } = model.describe().ranges.inputs[0];
  expect(model.predict([110], [30], { clamp: true })).toEqual(model.predict([100], [most]));
});

describe("columns that span decades", () => {
  const { data, names, respond } = filterTable();
  const others = tabulate([[0.002], [0.05], [0.5]], [1.3, 40, 700, 8000], respond);
  let model;
  beforeAll(async () => {
    model = await VaryingModel.fit(data, names);
  });

  test("get transforms, so that small values are right too", () => {
    expect(model.report.transforms).toMatchObject({ parameters: ["log"], inputs: ["log"] });
    const { data: predicted } = model.predict(others.parameters, others.inputs);
    for (const [i, value] of others.outputs.flat().entries()) expect(predicted[i] / value).toBeCloseTo(1, 1);
  });

  test("keep them in a local network, which can be saved and trained on", async () => {
    const [local, inputs] = [model.at([0.05]), [1.3, 40, 700, 8000]];
    const expected = model.predict([0.05], inputs);
    expect(relativeDistance(MatrixNet.load(local.save()).predict(inputs), expected)).toBeLessThan(1e-4);
    const off = { shape: [4, 2], data: expected.data.map((value) => value + 1) };
    expect(local.evaluate(inputs, off).rmse).toBeCloseTo(1, 3);
    await local.fit(inputs, expected, { epochs: 2, learningRate: 1e-5 });
    expect(relativeDistance(local.predict(inputs), expected)).toBeLessThan(0.02);
  });

  test("have the derivatives of finite differences", () => {
    const { parameters, inputs } = model.jacobian(others.parameters, others.inputs);
    expect([parameters.shape, inputs.shape]).toEqual([
      [12, 2, 1],
      [12, 2, 1],
    ]);
    for (const [field, actual] of Object.entries({ parameters, inputs })) {
      const [above, below] = [1 + 1e-6, 1 - 1e-6].map((factor) => {
        const moved = { ...others, [field]: others[field].map(([value]) => [value * factor]) };
        return model.predict(moved.parameters, moved.inputs).data;
      });
      for (const [i, slope] of actual.data.entries())
        expect((above[i] - below[i]) / (2e-6 * others[field][i >> 1][0]) / slope).toBeCloseTo(1, 4);
    }
    expect([...model.jacobian([5], [40], { clamp: true }).parameters.data]).toEqual([0, 0]);
  });

  test("take the transforms that are set, by role or by name", async () => {
    const transformsWith = async (transforms) =>
      (await VaryingModel.fit(data, { ...names, hidden: 2, ranks: 1, transforms })).report.transforms;
    expect(await transformsWith(false)).toEqual({ parameters: ["none"], inputs: ["none"], outputs: ["none", "none"] });
    expect(await transformsWith({ outputs: "none", lag: { asinh: 2 }, inputs: ["none"] })).toEqual({
      parameters: ["log"],
      inputs: ["none"],
      outputs: ["none", { asinh: 2 }],
    });
    expect(await transformsWith(model.report.transforms)).toEqual(model.report.transforms);
  });

  test.each([
    [{}, { transforms: { lag: "log" } }, /Output "lag" is -0.0009.* in row 0, which has no logarithm/],
    [{}, { transforms: { hertzz: "log" } }, 'Did you mean "hertz"?'],
    [{}, { transforms: { outputs: ["log"] } }, "a list of 2"],
    [{}, { transforms: { gain: "sqrt" } }, 'transforms.gain is "sqrt"'],
    [{}, { outputNames: ["gain"] }, "each of the 2 outputs"],
    [{ weights: [1] }, {}, "weights has 1 samples"],
    [{ weights: data.inputs.map((_, i) => 1 - i) }, {}, "weights[2] is -1"],
    [{ weights: data.inputs.map(() => 0) }, {}, "Every weight is 0"],
    [{ outputs: data.outputs.map(([gain]) => [gain, Number.NaN]) }, {}, 'Output "lag" is NaN in every row'],
    [{ outputs: data.outputs.map(([gain]) => [gain, Infinity]) }, {}, "outputs[0, 1] is Infinity"],
  ])("refuse bad input %#, and leak nothing", async (change, options, message) => {
    const refused = () =>
      expect(VaryingModel.fit({ ...data, ...change }, { ...names, ...options })).rejects.toThrow(message);
    await refused();
    const { bytesInUse } = memory();
    await refused();
    expect(memory().bytesInUse).toBeLessThanOrEqual(bytesInUse);
  });
});

test("the Jacobian of several parameters and a matrix input is that of finite differences", () => {
  const nets = times(
    6,
    (seed) => new MatrixNet({ input: [2, 3], layers: [[3, 2]], activation: "tanh", output: { classes: 3 }, seed }),
  );
  const model = VaryingModel.fromLocalModels(
    [
      [0, 1, 3],
      [5, 6],
    ],
    nets,
  );
  const at = [0.7, 5.2, 0.1, -0.4, 0.9, 0.3, 0.5, -1];
  const ask = (call, values) => model[call](values.slice(0, 2), [values.slice(2, 5), values.slice(5)]);
  const { parameters, inputs } = ask("jacobian", at);
  expect([parameters.shape, inputs.shape]).toEqual([
    [3, 2],
    [3, 2, 3],
  ]);
  for (const [k, value] of at.entries()) {
    const [above, below] = [1e-6, -1e-6].map((step) => ask("predict", at.with(k, value + step)).data);
    for (const output of [0, 1, 2]) {
      const slope = k < 2 ? parameters.data[2 * output + k] : inputs.data[6 * output + k - 2];
      expect(slope).toBeCloseTo((above[output] - below[output]) / 2e-6, 7);
    }
  }
});

test("among many rows, each outlier is found, and an output that was seldom measured is learned", async () => {
  const random = randomSource(5);
  const rows = times(60_000, (i) => [levels[i % 5], 2 * random() - 1]);
  const wrong = [7, 30_001, 59_998];
  const both = (p, x) => [wave(p, x), x * x + p[0] / 100];
  const outputs = rows.map(([p, x], i) => {
    const [a, b] = both([p], x).map((y) => y + 0.02 * random.normal());
    return [wrong.includes(i) ? a + 3 : a, i % 601 ? Number.NaN : b];
  });
  const model = await VaryingModel.fit({ parameters: rows.map(([p]) => p), inputs: rows.map(([, x]) => x), outputs });
  expect(model.report.outliers).toEqual(wrong);
  expect(model.evaluate(tabulate(combinations([centres(levels)]), xs, both)).relativeError).toBeLessThan(0.04);
});

test("too many inputs for a teacher still give a report and intervals", async () => {
  const random = randomSource(6);
  const draw = (count, pointOf) => {
    const [parameters, inputs] = [times(count, pointOf), times(count, () => times(70, random.normal))];
    return {
      parameters,
      inputs,
      outputs: inputs.map(([a, b], i) => [Math.tanh(a + parameters[i] * b) + 0.1 * random.normal()]),
    };
  };
  const model = await VaryingModel.fit(draw(8000, (i) => (i % 8) / 7));
  const fresh = draw(500, random);
  expect(model.report.heldOutError / model.evaluate(fresh).relativeError).toSatisfy(
    (ratio) => ratio > 0.5 && ratio < 2,
  );
  expect(coverageOf(model, fresh)).toBeGreaterThan(0.88);
});

test("an aborted fit frees all that it held, at whatever stage", async () => {
  const data = sweeps(1);
  (await VaryingModel.fit(data)).dispose();
  const { bytesInUse } = memory();
  for (const calls of [1, 2, 3]) {
    let left = calls;
    const onProgress = () => {
      if (--left === 0) throw new Error("Enough.");
    };
    await expect(VaryingModel.fit(noisy(combinations([evenly(0, 100, 30)]), 1), { onProgress })).rejects.toThrow(
      "Enough.",
    );
  }
  expect(memory().bytesInUse).toBeLessThanOrEqual(bytesInUse);
});
