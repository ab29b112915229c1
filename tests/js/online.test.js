import { BilinearModel, DivergenceError, FieldForecaster, MatrixNet, ShapeError, ValueError } from "modenet";
import { describe, expect, test } from "vitest";
import {
  expectError,
  mapped,
  matmul,
  norm,
  normals,
  orthogonal,
  relativeDistance,
  sampleOf,
  stripes,
} from "./support.js";

const shape = [8, 8];

function system(seed) {
  const [a, b] = [orthogonal(8, seed), orthogonal(8, seed + 100)];
  return (x) => matmul(matmul(a, x), b);
}

function teach(model, truth, count, { noise = 0, unit = 1 } = {}) {
  const [inputs, errors] = [normals([count, ...shape], 5), normals([count, ...shape], 6)];
  for (let k = 0; k < count; k++) {
    const x = mapped(sampleOf(inputs, k), (value) => value * unit);
    model.update(
      x,
      mapped(truth(x), (value, i) => value + noise * errors.data[64 * k + i]),
    );
  }
  const probe = mapped(normals(shape, 7), (value) => value * unit);
  return relativeDistance(model.predict(probe), truth(probe));
}

describe("BilinearModel", () => {
  test.each([1e-12, 1, 1e12])("the optimal step identifies a clean system in 100 samples, in units of %d", (unit) => {
    expect(teach(new BilinearModel({ input: shape, smoothing: 0 }), system(1), 100, { unit })).toBeLessThan(1e-5);
  });

  test("smoothing quarters the settled error under noise", () => {
    const settled = (smoothing) =>
      teach(new BilinearModel({ input: shape, smoothing }), system(2), 1500, { noise: 0.1 });
    expect(settled(undefined)).toBeLessThan(settled(0) / 4);
  });

  test.each([{}, { rule: "gradient", learningRate: 0.01 }])("tracks a system that changes, with %j", (options) => {
    const model = new BilinearModel({ input: shape, output: shape, ...options });
    expect(teach(model, system(3), 1200)).toBeLessThan(1e-3);
    expect(teach(model, system(4), 1)).toBeGreaterThan(0.5);
    expect(teach(model, system(4), 1200)).toBeLessThan(1e-3);
  });

  test.each([0, 1])("is back at its level within 100 samples of a −9999 in argument %d", (argument) => {
    const model = new BilinearModel({ input: shape });
    const level = teach(model, system(2), 1500, { noise: 0.1 });
    const pair = [normals(shape, 9), system(2)(normals(shape, 9))];
    pair[argument].data[5] = -9999;
    model.update(...pair);
    expect(teach(model, system(2), 100, { noise: 0.1 })).toBeLessThan(1.5 * level);
  });

  test("learns a rectangular, nonlinear system from a sequence", () => {
    const [a, b] = [normals([2, 4], 1), normals([3, 5], 2)];
    const x = mapped(normals([3000, 4, 3]), (value) => 0.3 * value);
    const y = Array.from({ length: 3000 }, (_, i) => mapped(matmul(matmul(a, sampleOf(x, i)), b), Math.tanh));
    const model = new BilinearModel({ input: [4, 3], output: [2, 5], activation: "tanh" });
    model.update(x, y);
    expect(model.update(x, y)).toBeLessThan(1e-3);
    expect([model.a.shape, model.b.shape]).toEqual([a.shape, b.shape]);
  });

  test("A and B stay in scale over a million noisy samples", () => {
    const model = new BilinearModel({ input: [2, 3], smoothing: 0 });
    const x = normals([10_000, 2, 3]);
    const noise = normals(x.shape, 2);
    const y = mapped(x, (value, i) => value + 0.5 * noise.data[i]);
    for (let round = 0; round < 100; round++) {
      model.update(x, y);
      expect(Math.abs(Math.log(norm(model.a.data) / norm(model.b.data)))).toBeLessThan(Math.log(8.1));
    }
  });

  test("answers a large batch with the bits that it gives each sample, and finds a NaN in it", () => {
    const model = new BilinearModel({ input: [20, 30], output: [25, 9] });
    model.update(normals([9, 20, 30], 1), normals([9, 25, 9], 2));
    const x = normals([1000, 20, 30], 3);
    const outputs = model.predict(x);
    for (let i = 0; i < 1000; i += 37) expect(sampleOf(outputs, i)).toEqual(model.predict(sampleOf(x, i)));
    x.data[600 * 950 + 31] = Number.NaN;
    expect(() => model.predict(x)).toThrow("x[950, 1, 1] is NaN");
    expect(model.predict([]).shape).toEqual([0, 25, 9]);
  });

  test("forecasts by feeding its predictions back", () => {
    const model = new BilinearModel({ input: shape });
    [model.a, model.b] = [orthogonal(8, 1), orthogonal(8, 101)];
    const x = normals(shape);
    expect(relativeDistance(sampleOf(model.forecast(x, 3), 2), system(1)(system(1)(system(1)(x))))).toBeLessThan(1e-5);
    expectError(
      () => new BilinearModel({ input: shape, output: [2, 2] }).forecast(x, 2),
      ShapeError,
      "output of the input's shape",
    );
  });

  test("refuses a sequence with a NaN before it learns any of it, and stops a diverging rate", () => {
    const model = new BilinearModel({ input: shape, rule: "gradient", learningRate: 5 });
    const [x, y] = [normals([50, ...shape]), normals([50, ...shape], 2)];
    const before = model.save();
    expectError(
      () =>
        model.update(
          x,
          mapped(y, (value, i) => (i === 64 * 49 ? Number.NaN : value)),
        ),
      ValueError,
      "y[49, 0, 0] is NaN",
    );
    expect(model.save()).toEqual(before);
    expect(() => model.update(x, y)).toThrow(DivergenceError);
    expect([...model.a.data, ...model.b.data].every(Number.isFinite)).toBe(true);
  });
});

test("FieldForecaster beats repeating the last frame of a drifting wave in kelvin", () => {
  const frame = (t) => ({
    shape: [6, 20],
    data: new Float64Array(120).map(
      (_, i) => 290 + i / 20 + Math.sin(0.3 * (i % 20) + 0.4 * Math.floor(i / 20) - 0.5 * t),
    ),
  });
  const forecaster = new FieldForecaster({ shape: [6, 20] });
  expectError(() => forecaster.forecast(), ValueError, "observe");
  forecaster.observe(Array.from({ length: 300 }, (_, t) => frame(t)));
  const ahead = forecaster.forecast(3);
  for (const step of [0, 2]) {
    expect(relativeDistance(sampleOf(ahead, step), frame(300 + step))).toBeLessThan(
      relativeDistance(frame(299), frame(300 + step)) / 3,
    );
  }
  expect(forecaster.observe(frame(300))).toBeCloseTo(
    (relativeDistance(sampleOf(ahead, 0), frame(300)) * norm(frame(300).data)) / Math.sqrt(120),
    3,
  );
});

describe("FieldForecaster, far ahead,", () => {
  const wave = (t, i) => Math.sin(0.4 * Math.floor(i / 20) + 0.3 * (i % 20) - 0.5 * t);
  function forecastOf(field) {
    const frame = (t) => ({ shape: [6, 20], data: new Float64Array(120).map((_, i) => field(t, i)) });
    const forecaster = new FieldForecaster({ shape: [6, 20] });
    for (let t = 0; t < 100; t++) forecaster.observe(frame(t));
    const ahead = FieldForecaster.load(forecaster.save()).forecast(200);
    const errorAt = (step) =>
      norm(frame(100 + step).data.map((value, i) => value - ahead.data[120 * step + i])) / Math.sqrt(120);
    return { ahead, errorAt };
  }

  test.each([
    ["a wave", 290, 1, false],
    ["a wave with one cell of −9999", 290, 1, true],
    ["a ripple on a large offset", 101325, 0.002, false],
  ])("keeps %s within its range", (_, level, amplitude, glitches) => {
    const { ahead, errorAt } = forecastOf((t, i) =>
      glitches && t === 70 && i === 43 ? -9999 : level + amplitude * wave(t, i),
    );
    expect(Math.max(...Array.from(ahead.data, (value) => Math.abs(value - level)))).toBeLessThan(1.002 * amplitude);
    expect(errorAt(0)).toBeLessThan(0.003 * amplitude);
    // The mean has an error of 0.71.
    expect(Math.max(errorAt(49), errorAt(199))).toBeLessThan(0.75 * amplitude);
  });

  test("follows a steady trend out of its range", () => {
    expect(forecastOf((t, i) => 290 + 0.1 * t * (1 + Math.floor(i / 20) / 6)).errorAt(99)).toBeLessThan(0.1);
  });
});

describe("partialFit", () => {
  const held = stripes(150, [6, 8], 2);
  const kelvin = (x) => mapped(x, (value) => 300 + value);

  test.each(["adam", "sgd", "kaczmarz"])(
    "%s learns from the first sample on, and takes a class that comes late",
    (optimizer) => {
      const net = new MatrixNet({ input: [6, 8], output: { classes: 3 } });
      const early = stripes(600, [6, 8], 3, 2);
      const first = kelvin(sampleOf(early.x, 0));
      const losses = [0, 1].map(() => net.partialFit(first, 0, { optimizer }).loss);
      expect(losses[1]).toBeLessThan(losses[0]);
      for (const { x, y } of [early, stripes(900, [6, 8], 4)]) {
        for (const [i, label] of y.entries()) net.partialFit(kelvin(sampleOf(x, i)), label, { optimizer });
      }
      expect(net.evaluate(kelvin(held.x), held.y).accuracy).toBeGreaterThan(0.95);
    },
  );

  test("the paper's network has no other weights than its A and B, and learns by its rule", async () => {
    const net = MatrixNet.paper({ input: [6, 8], classes: 3, depth: 4, seed: 2 });
    expect(net.parameterCount).toBe(4 * (36 + 64));
    const { x, y } = stripes(600);
    expect(await net.fit(x, y, { epochs: 2 })).toMatchObject({ optimizer: "kaczmarz", batchSize: 1 });
    expect(net.evaluate(held.x, held.y).accuracy).toBeGreaterThan(0.95);
  });
});
