import { readFileSync } from "node:fs";
import { fold, hosvd, memory, modeProduct, reconstruct, ShapeError, tpTransform, unfold, ValueError } from "modenet";
import { describe, expect, test } from "vitest";
import { combinations, evenly, expectError, mapped, norm, normals, randomSource, relativeDistance } from "./support.js";

const counting = { shape: [2, 3, 4], data: Float64Array.from({ length: 24 }, (_, i) => i) };

test("unfolding follows TensorLy's row-major convention", () => {
  const matrix = unfold(counting, 1);
  expect(matrix.shape).toEqual([3, 8]);
  expect([...matrix.data.subarray(8, 16)]).toEqual([4, 5, 6, 7, 16, 17, 18, 19]);
  expect(fold(matrix, 1, [2, 3, 4])).toEqual(counting);
  expect([...modeProduct(counting, [[1, 0, -1]], 1).data]).toEqual(Array(8).fill(-8));
  expect(modeProduct(counting, [1, 1, 1, 1], 2)).toEqual({
    shape: [2, 3],
    data: Float64Array.of(6, 22, 38, 54, 70, 86),
  });
});

describe("hosvd", () => {
  const references = JSON.parse(readFileSync(new URL("../fixtures/hosvd.json", import.meta.url)));
  test.each(references)(
    "matches NumPy on shape $shape",
    ({ shape, ranks, singularValues, firstFactor, truncatedError, convergedError }) => {
      const x = {
        shape,
        data: Float64Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => Math.sin(i * i + 1)),
      };
      const exact = hosvd(x);
      for (const [mode, values] of singularValues.entries())
        expect(relativeDistance(exact.singularValues[mode], values)).toBeLessThan(1e-12);
      expect(relativeDistance(exact.factors[0], firstFactor)).toBeLessThan(1e-9);
      expect(relativeDistance(reconstruct(exact), x)).toBeLessThan(1e-13);
      expect(hosvd(x, { ranks }).relativeError).toBeCloseTo(truncatedError, 12);
      expect(hosvd(x, { ranks, iterations: 2000 }).relativeError).toBeCloseTo(convergedError, 8);
    },
  );

  test("decomposes some modes, in the order given", () => {
    const tucker = hosvd(counting, { modes: [2, 1] });
    expect(tucker).toMatchObject({ modes: [2, 1], ranks: [2, 2], core: { shape: [2, 2, 2] } });
    expect(tucker.factors.map(({ shape }) => shape)).toEqual([
      [4, 2],
      [3, 2],
    ]);
    expect(relativeDistance(reconstruct(structuredClone(tucker)), counting)).toBeLessThan(1e-14);
    expect(hosvd(counting, { ranks: 99 }).ranks).toEqual([2, 3, 4]);
  });

  test("fits around missing values", () => {
    const whole = reconstruct(hosvd(normals([8, 9, 7]), { ranks: 2 }));
    const x = mapped(whole, (value, i) => (i % 11 === 3 ? Number.NaN : value));
    expectError(() => hosvd(x), ValueError, "x[0, 0, 3] is NaN");
    const tucker = hosvd(x, { ranks: 2, mask: "nan" });
    expect(relativeDistance(reconstruct(tucker), whole)).toBeLessThan(1e-9);
    expect(hosvd(x, { ranks: 2, mask: mapped(x, (value) => Number(!Number.isNaN(value))) })).toEqual(tucker);
  });

  describe("with a mask, tells the error at the holes", () => {
    function completed(ranks, noise, options) {
      const random = randomSource(3);
      const clean = reconstruct(hosvd(normals([20, 20, 20]), { ranks }));
      const size = norm(clean.data) / Math.sqrt(8000);
      const whole = mapped(clean, (value) => value + noise * size * random.normal());
      const x = mapped(whole, (value) => (random() < 0.1 ? Number.NaN : value));
      const tucker = hosvd(x, { mask: "nan", ...options });
      const atHoles = ({ data }) => data.filter((_, i) => Number.isNaN(x.data[i]));
      return { ...tucker, trueError: relativeDistance(atHoles(reconstruct(tucker)), atHoles(whole)) };
    }

    test.each([[[1, 1, 1]], [[2, 5, 3]]])("and finds the ranks %j of clean data", (ranks) => {
      const tucker = completed(ranks, 0);
      expect(tucker.ranks).toEqual(ranks);
      expect(Math.max(tucker.trueError, tucker.relativeError)).toBeLessThan(1e-10);
    });

    test.each([{}, { tolerance: 0.01 }])("and does not fit noise, with %j", (options) => {
      const { ranks, trueError, relativeError, heldOutError } = completed(3, 0.3, options);
      expect([ranks, relativeError]).toEqual([[3, 3, 3], heldOutError]);
      expect(heldOutError / trueError).toBeCloseTo(1, 0.5);
      expect(trueError).toBeLessThan(0.33);
    });

    test("when the given ranks are too high", () => {
      const { trueError, heldOutError } = completed(1, 0, { ranks: 19 });
      expect(Math.min(trueError, heldOutError)).toBeGreaterThan(0.8);
    });

    test("or refuses a slice of which nothing is known", () => {
      const x = mapped(counting, (value, i) => (i % 4 === 2 ? Number.NaN : value));
      expectError(() => hosvd(x, { mask: "nan" }), ValueError, "index 2 of mode 2");
    });
  });

  test("keeps the heap within three times the input, for a cube, one long mode, iterations and a mask", () => {
    const inputs = [
      [150, 150, 150],
      [3, 250_000, 4],
    ].map((shape) => mapped({ shape, data: new Float64Array(shape[0] * shape[1] * shape[2]) }, randomSource()));
    const tuckers = inputs.map((x) => hosvd(x));
    for (const [i, x] of inputs.entries()) expect(relativeDistance(reconstruct(tuckers[i]), x)).toBeLessThan(1e-13);
    const mask = { shape: inputs[0].shape, data: new Uint8Array(150 ** 3).map((_, i) => Number(i % 17 > 0)) };
    hosvd(inputs[0], { ranks: 140, iterations: 1 });
    hosvd(inputs[0], { ranks: 75, iterations: 1, mask });
    expect(memory().heapBytes).toBeLessThan(3 * 27e6 + 16e6);
  });

  test.each([[[4e6, 3]], [[3, 4e6]], [[2, 3e6, 2]]])("loses no digits in the long sums of shape %j", (shape) => {
    const tucker = hosvd({ shape, data: new Float64Array(12e6).fill(101325.1) });
    expect(tucker.core.data).toHaveLength(1);
    const worst = reconstruct(tucker).data.reduce((error, value) => Math.max(error, Math.abs(value / 101325.1 - 1)), 0);
    expect(worst).toBeLessThan(2e-13);
  });

  test.each([
    [() => modeProduct([[1, Number.NaN]], [1, 1], 1), ValueError, "x[0, 1] is NaN"],
    [() => modeProduct(counting, [[1, Infinity]], 0), ValueError, "matrix[0, 1] is Infinity"],
    [() => reconstruct({ core: [1], factors: [[[Number.NaN]]] }), ValueError, "factors[0][0, 0] is NaN"],
    [() => hosvd(counting, { rank: 2 }), ValueError, 'Did you mean "ranks"?'],
    [() => hosvd(counting, { ranks: [2, 2] }), ShapeError, "3 modes"],
    [() => hosvd(counting, { ranks: 0 }), ValueError, "at least 1"],
    [() => hosvd(counting, { modes: [3] }), ValueError, "modes 0 to 2"],
    [() => hosvd(counting, { modes: [1, 1] }), ValueError, "twice"],
    [() => hosvd([]), ShapeError, "at least 1"],
    [() => fold(unfold(counting, 0), 1, [2, 3, 4]), ShapeError, "unfolds to [3, 8]"],
    [() => modeProduct(counting, [[1, 2]], 1), ShapeError, "has size 3"],
  ])("refuses bad input %#", expectError);
});

describe("tpTransform", () => {
  const pendulum = ([angle, mass]) => [
    [0, 1],
    [-Math.sin(angle) / mass, Math.cos(angle)],
  ];
  const ranges = [
    [-1, 2],
    [1, 3],
  ];

  test("recovers a matrix function's ranks, and reports its true error", () => {
    const tp = tpTransform(pendulum, { ranges, points: [9, evenly(1, 3, 7)] });
    expect(tp.ranks).toEqual([3, 2]);
    expect(tp.core.shape).toEqual([3, 2, 2, 2]);
    const errors = combinations([evenly(-1, 2, 33), evenly(1, 3, 25)]).flatMap((p) =>
      [...tp.evaluate(p).data].map((value, i) => Math.abs(value - pendulum(p).flat()[i])),
    );
    expect(tp.maxError / Math.max(...errors)).toBeGreaterThan(0.7);
    expect(tp.maxError).toBeLessThanOrEqual(Math.max(...errors) + 1e-15);
    expect(tp.rmsError).toBeLessThan(tp.maxError);
    expect(tpTransform(pendulum, { ranges }).maxError).toBeLessThan(1e-6);
  });

  test.each(["snnn", "cno"])("the %s hull mixes its vertex systems convexly", (hull) => {
    const tp = tpTransform(pendulum, { ranges, hull });
    const other = tpTransform(([p]) => p * p, { ranges: [[0, 1]] });
    const p = [0.123, 2.456];
    const [first, second] = p.map((value, axis) => [...tp.weightingFunctions(axis, [value]).data]);
    const weights = first.flatMap((a) => second.map((b) => a * b));
    expect(other.evaluate([0.5]).data[0]).toBeCloseTo(0.25, 12);
    expect(Math.min(...weights)).toBeGreaterThanOrEqual(0);
    expect(weights.reduce((a, b) => a + b)).toBeCloseTo(1, 12);
    const mixed = [0, 1, 2, 3].map((i) => tp.vertices.reduce((sum, { data }, k) => sum + weights[k] * data[i], 0));
    expect(relativeDistance(mixed, pendulum(p).flat())).toBeLessThan(1e-6);
  });

  test("the tight hull keeps the sign of an inverted pendulum's input gain", () => {
    const cart = ([angle, rate]) =>
      [angle ? (9.8 * Math.sin(angle)) / angle : 9.8, -0.05 * rate * Math.sin(2 * angle), -0.1 * Math.cos(angle)].map(
        (entry) => entry / (2 / 3 - 0.1 * Math.cos(angle) ** 2),
      );
    const tp = tpTransform(cart, {
      ranges: [
        [-1.3, 1.3],
        [-5, 5],
      ],
      hull: "cno",
    });
    const gains = tp.vertices.map(({ data }) => data[2]);
    expect(Math.max(...gains)).toBeLessThan(-0.01);
    expect(Math.min(...gains)).toBeGreaterThan(-0.25);
    expect(Math.min(...tp.weightingFunctions(0, evenly(-1.3, 1.3, 999)).data)).toBeGreaterThanOrEqual(0);
    expect(tp.maxError).toBeLessThan(1e-5);
  });

  test("takes an array of measured values as it takes their function", () => {
    const points = [evenly(0, 1, 6), [1, 1.5, 3, 4]];
    const f = ([a, b]) => [Math.sin(a * b), a + b];
    const array = points[0].map((a) => points[1].map((b) => f([a, b])));
    const tp = tpTransform(array, { points, ranks: 2 });
    expect(tp.core).toEqual(tpTransform(f, { points, ranks: 2 }).core);
    const misses = combinations(points).flatMap((p) =>
      f(p).map((value, i) => Math.abs(value - tp.evaluate(p).data[i])),
    );
    expect(tp.maxError).toBeCloseTo(Math.max(...misses), 12);
    expect(tpTransform([0, 1, 4, 9], { ranges: [[0, 3]] }).evaluate([1.5]).data[0]).toBeCloseTo(2.25, 12);
    expectError(() => tpTransform(array, { points: points.toReversed() }), ShapeError, "must be [4, 6, ...]");
    expectError(() => tpTransform([0, Number.NaN, 4], { ranges: [[0, 2]] }), ValueError, "f is NaN at [1]");
  });

  test("a scalar function, a point out of range and a bad value", () => {
    const tp = tpTransform(([p]) => p ** 3, { points: [[0, 0.5, 1.5, 2]] });
    expect(tp.evaluate([[1], [2]]).data[0]).toBeCloseTo(1, 12);
    expect(tp.evaluate([3], { clamp: true }).data[0]).toBeCloseTo(8, 12);
    expectError(() => tp.evaluate([3]), ValueError, "p[0]) is 3");
    expectError(() => tpTransform(([p]) => 1 / p, { ranges: [[0, 1]] }), ValueError, "f([0]) gave Infinity");
    expectError(() => tpTransform(([p]) => p, { points: [[0, 2, 1]] }), ValueError, "must rise");
  });
});

describe("a long mode with a given rank", () => {
  const decaying = (shape, ratio) => {
    const [length, ...rest] = shape.toSorted((a, b) => b - a);
    const weights = mapped(normals([length, 40], 1, Float64Array), (value, i) => value * ratio ** (i % 40));
    const rows = modeProduct(normals([40, rest[0] * rest[1]], 2, Float64Array), weights, 0);
    return fold(rows, shape.indexOf(length), shape);
  };

  test.each([
    [[300, 16, 14], 0.9],
    [[16, 300, 14], 0.5],
    [[16, 14, 300], 0.05],
  ])("of %j comes close to the exact one, with its true error, when values fall by %d", (shape, ratio) => {
    const [x, modes] = [decaying(shape, ratio), [shape.indexOf(300)]];
    const [quick, exact] = [hosvd(x, { ranks: 6, modes }), hosvd(x, { ranks: 6, modes, tolerance: 0 })];
    expect([quick.singularValues[0].length, exact.singularValues[0].length]).toEqual([6, 224]);
    expect(relativeDistance(quick.singularValues[0], exact.singularValues[0].slice(0, 6))).toBeLessThan(1e-3);
    expect(quick.relativeError / exact.relativeError).toBeLessThan(1.001);
    expect(Math.abs(relativeDistance(reconstruct(quick), x) - quick.relativeError)).toBeLessThan(1e-13);
  });

  test.each([0, 3])("takes a tensor that is %d throughout", (value) => {
    const x = { shape: [200, 200], data: new Float64Array(40_000).fill(value) };
    const tucker = hosvd(x, { ranks: 4 });
    expect(tucker.relativeError).toBeLessThan(1e-13);
    expect(reconstruct(tucker).data[777]).toBeCloseTo(value, 12);
  });
});
