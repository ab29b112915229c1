import { MatrixNet, ShapeError, ValueError, VaryingModel } from "modenet";
import { beforeAll, describe, expect, test } from "vitest";
import {
  centres,
  combinations,
  coverageOf,
  evenly,
  expectError,
  mapped,
  normals,
  randomSource,
  relativeDistance,
  sampleOf,
  tabulate,
} from "./support.js";

const dampedSine = ([p1, p2], x) => Math.sin(p1 * Math.PI * x) * Math.exp(-p2 * (x + 1));

describe("the damped sine", () => {
  const grid = [evenly(1, 2.5, 9), evenly(0, 1.5, 7)];
  const xs = evenly(-1, 1, 64);
  const data = tabulate(combinations(grid), xs, dampedSine);
  const between = tabulate(combinations(grid.map(centres)), xs, dampedSine);
  const reports = [];
  let model;
  beforeAll(async () => {
    model = await VaryingModel.fit(data, {
      names: ["frequency", "decay"],
      onProgress: (report) => reports.push(report),
    });
  });

  test("is right between the grid's points, with a third of the table's numbers", () => {
    expect(model.evaluate(between).relativeError).toBeLessThan(0.005);
    expect(relativeDistance(model.predict(between.parameters, between.inputs), between.outputs.flat())).toBeLessThan(
      0.005,
    );
    expect(model.parameterCount).toBeLessThan(data.outputs.length / 3);
    expect(model.grid.map((knots) => [...knots])).toEqual(grid);
    expect(reports.map(({ fraction }) => fraction)).toEqual(
      reports.map(({ fraction }) => fraction).sort((a, b) => a - b),
    );
    expect(reports.at(-1)).toMatchObject({ stage: "final", fraction: 1 });
  });

  test("is wrong there by the paper's procedure as printed", async () => {
    const printed = await VaryingModel.fit(data, { method: "independent" });
    expect(printed.evaluate(data).relativeError).toBeLessThan(0.02);
    expect(printed.evaluate(between).relativeError).toBeGreaterThan(0.3);
  });

  test("its local network is its core weighted by its functions", () => {
    const p = [1.33, 0.41];
    expect(relativeDistance(model.at(p).predict(xs), model.predict(p, xs))).toBeLessThan(1e-4);
    const [first, second] = p.map((value, axis) => [...model.weightingFunctions(1, axis, [value]).data]);
    const { core } = model.describe().layers[1];
    const size = core.shape[2];
    const bias = first
      .flatMap((a) => second.map((b) => a * b))
      .reduce((sum, weight, term) => sum + weight * core.data[term * size + size - 1], 0);
    expect(model.at(p).getWeights()["head.bias"].data[0]).toBeCloseTo(bias, 5);
    expect(model.singularValues.map((layer) => layer.map((values) => values.length))).toEqual(model.ranks);
  });

  test("refuses or clamps a parameter outside its range", () => {
    expectError(() => model.predict([2, 1.6], xs), ValueError, 'Parameter "decay" is 1.6');
    expectError(() => model.at([Number.NaN, 1], { clamp: true }), ValueError, "frequency");
    expect(model.predict([2, 1.6], xs, { clamp: true })).toEqual(model.predict([2, 1.5], xs));
    expectError(() => model.predict([2], xs), ShapeError, "p has shape [1]");
    expectError(() => model.predict([2, 1], [Number.NaN]), ValueError, "inputs[0, 0] is NaN");
  });

  test("reduces, and reports what each choice of ranks costs", async () => {
    const [small, whole] = await model.reductionReport(data, {
      ranks: [[2, 2], model.ranks],
      refine: true,
      iterations: 10,
    });
    expect(small).toMatchObject({
      ranks: [
        [2, 2],
        [2, 2],
      ],
      parameterCount: (await model.reduce({ ranks: 2, refine: false })).parameterCount,
    });
    expect(small.weightError).toBeGreaterThan(1e-4);
    expect(small.refinedOutputError).toBeLessThan(small.outputError / 2);
    expect(whole.weightError).toBeLessThan(1e-12);
    expect(whole.outputError).toBeCloseTo(model.evaluate(data).relativeError, 9);
    expect((await model.reductionReport(data)).length).toBeGreaterThanOrEqual(9);
  });

  test("is its own teacher when it is reduced without data, or with data for part of the grid", async () => {
    const errorOf = (reduced) => reduced.evaluate(between).relativeError;
    const alone = await model.reduce({ ranks: 2 });
    expect(errorOf(await model.reduce({ ranks: 2, refine: false }))).toBeGreaterThan(0.05);
    expect(errorOf(alone)).toBeLessThan(0.005);
    expect(alone.report.reductionError / errorOf(alone)).toSatisfy((ratio) => ratio > 0.3 && ratio < 3);
    expect(alone.report.heldOutError).toBeGreaterThan(model.report.heldOutError);

    const part = tabulate(combinations([[0.8, ...grid[0].slice(1, 3)], grid[1]]), xs, ([f, decay], x) =>
      dampedSine([Math.max(f, 1), decay], x),
    );
    part.outputs[40] = [50];
    await expect(model.reduce({ ranks: 2, data: part })).rejects.toThrow("clamp: true");
    const partial = await model.reduce({ ranks: 2, data: part, clamp: true });
    expect(errorOf(partial)).toBeLessThan(0.005);
    expect(partial.report.outliers).toEqual([40]);
  });

  test("is no worse for more rank, and its intervals widen with what it loses", async () => {
    const reduced = [];
    for (const rank of [1, 2, 3, 4]) reduced.push(await model.reduce({ ranks: [rank, 1] }));
    const errors = reduced.map((each) => each.evaluate(between).relativeError);
    for (const [i, error] of errors.slice(1).entries()) expect(error).toBeLessThan(1.2 * errors[i]);
    expect(coverageOf(reduced[0], between)).toBeGreaterThan(0.85);
  });

  test("can be aborted", async () => {
    await expect(VaryingModel.fit(data, { signal: AbortSignal.timeout(20) })).rejects.toThrow(/timeout/);
  });
});

describe("data as engineers have it", () => {
  const system = (p, x) => 300 + 20 * Math.tanh(x * (1 + p[0]) - (p[1] ?? 0)) + 5 * (p[2] ?? 0) * x + (p[3] ?? 0) ** 2;
  const xs = evenly(-1, 1, 20);
  const axis = [0, 0.2, 0.5, 0.7, 1];
  const random = randomSource(3);
  const errorAt = (model, points) => model.evaluate(tabulate(points, xs, system)).relativeError;
  const square = combinations([axis, axis]);
  const inside = combinations([centres(axis), centres(axis)]);
  const perRow = (points, move) => {
    const parameters = points.flatMap((p) => xs.map(() => p.map(move)));
    const inputs = parameters.map((_, i) => xs[i % xs.length]);
    return { parameters, inputs, outputs: parameters.map((p, i) => system(p, inputs[i])) };
  };

  test.each([
    ["one parameter", combinations([axis]), combinations([centres(axis)])],
    [
      "four parameters",
      combinations([
        [0, 0.3, 0.7, 1],
        [0, 0.3, 0.7, 1],
        [0, 0.5, 1],
        [0, 0.5, 1],
      ]),
      combinations(Array(4).fill([0.25, 0.75])),
    ],
    [
      "parameters of one and two values",
      combinations([axis, [0.3], [0, 1]]),
      combinations([centres(axis), [0.3], [0.5]]),
    ],
    ["a single operating point", [[0.5, 0.5]], [[0.5, 0.5]]],
    ["holes", square.filter((_, i) => i % 4 !== 2), inside],
  ])("%s", async (_, points, others) => {
    expect(errorAt(await VaryingModel.fit(tabulate(points, xs, system)), others)).toBeLessThan(0.01);
  });

  test("unequal row counts, in any order, give one model", async () => {
    const all = tabulate(square, xs, system);
    const kept = all.inputs.map((_, i) => i).filter((i) => random() > (i % 100) / 200);
    const pick = (rows) =>
      Object.fromEntries(Object.entries(all).map(([name, values]) => [name, rows.map((i) => values[i])]));
    const model = await VaryingModel.fit(pick(kept));
    expect(errorAt(model, inside)).toBeLessThan(0.01);
    expect((await VaryingModel.fit(pick(kept.toReversed()))).save()).toEqual(model.save());
  });

  test("jitter around set points finds the grid, and keeps every row in range", async () => {
    const data = perRow(square, (value) => value + 0.01 * random.normal());
    const model = await VaryingModel.fit(data);
    expect(model.grid.map((knots) => knots.length)).toEqual([5, 5]);
    expect(model.evaluate(data).relativeError).toBeLessThan(0.01);
    expect(errorAt(model, inside)).toBeLessThan(0.01);
  });

  test("scattered parameters", async () => {
    expect(errorAt(await VaryingModel.fit(perRow(square, () => random())), inside)).toBeLessThan(0.01);
  });

  test("noise is smoothed out", async () => {
    const model = await VaryingModel.fit(tabulate(square, xs, (p, x) => system(p, x) + random.normal()));
    expect(model.evaluate(tabulate(inside, xs, system)).rmse).toBeLessThan(0.5);
  });

  test("given sizes are kept", async () => {
    const model = await VaryingModel.fit(tabulate(square, xs, system), {
      hidden: 3,
      ranks: [
        [2, 2],
        [3, 1],
      ],
      smoothness: 1,
    });
    expect(model.ranks).toEqual([
      [2, 2],
      [3, 1],
    ]);
    expect(model.parameterCount).toBe(4 * 6 + 3 * 4 + 5 * 8);
  });

  test.each([
    [{ outputs: [1, 2] }, {}, "inputs has 3 samples and outputs has 2"],
    [{ parameters: [0, Number.NaN, 1] }, {}, "parameters[1, 0] is NaN"],
    [{ parameters: [], inputs: [], outputs: [] }, {}, "no samples"],
    [{ output: [] }, {}, 'Did you mean "outputs"?'],
    [{}, { hiden: 3 }, 'Did you mean "hidden"?'],
    [{}, { ranks: [1, 2] }, "there are 1 parameters"],
  ])("refuses %j with %j", async (change, options, message) => {
    await expect(
      VaryingModel.fit({ parameters: [0, 1, 2], inputs: [0, 1, 2], outputs: [0, 1, 2], ...change }, options),
    ).rejects.toThrow(message);
  });
});

describe("fromLocalModels", () => {
  /** The same network with the units of one axis of its first layer rotated by one and, for tanh, the first flipped. */
  function shuffled(net, blocks, flips) {
    const weights = net.getWeights();
    for (const [name, units, inner] of blocks) {
      const old = weights[name].data;
      weights[name].data = old.map((_, i) => {
        const unit = Math.floor(i / inner) % units;
        return (flips && unit === 0 ? -1 : 1) * old[i + (((unit + 1) % units) - unit) * inner];
      });
    }
    const copy = new MatrixNet(net.config);
    copy.setWeights(weights);
    return copy;
  }

  test.each([
    [
      "dense tanh units",
      [3],
      [5],
      "tanh",
      [
        ["layers.0.weight", 5, 3],
        ["layers.0.bias", 5, 1],
        ["head.weight", 5, 1],
      ],
    ],
    [
      "bilinear tanh rows",
      [3, 4],
      [5, 6],
      "tanh",
      [
        ["layers.0.a", 5, 3],
        ["layers.0.bias", 5, 6],
        ["head.weight", 5, 6],
      ],
    ],
    [
      "bilinear ReLU columns",
      [3, 4],
      [5, 6],
      "relu",
      [
        ["layers.0.b", 6, 1],
        ["layers.0.bias", 6, 1],
        ["head.weight", 6, 1],
      ],
    ],
  ])("aligns %s", async (_, input, layer, activation, blocks) => {
    const net = new MatrixNet({ input, layers: [layer], activation, output: { shape: [2] } });
    const x = normals([40, ...input]);
    await net.fit(x, normals([40, 2], 2), { epochs: 5 });
    const nets = [net, shuffled(net, blocks, activation === "tanh")];
    expect(relativeDistance(nets[1].predict(x), net.predict(x))).toBeLessThan(1e-5);
    const errorWith = (align) =>
      relativeDistance(VaryingModel.fromLocalModels([[0, 1]], nets, { align }).predict([0.5], x), net.predict(x));
    expect(errorWith(true)).toBeLessThan(1e-5);
    expect(errorWith(false)).toBeGreaterThan(0.05);
  });

  test("networks that were trained apart are right between their points too", async () => {
    const [knots, xs, f] = [evenly(0, 2, 5), evenly(-1, 1, 200), ([p], x) => Math.sin(2 * x + p)];
    const nets = knots.map(
      (_, i) => new MatrixNet({ input: 1, layers: [12], activation: "tanh", output: { shape: [1] }, seed: i + 1 }),
    );
    for (const [i, net] of nets.entries())
      await net.fit(
        xs,
        xs.map((x) => f([knots[i]], x)),
        { epochs: 300 },
      );
    const errorWith = (options) =>
      VaryingModel.fromLocalModels([knots], nets, options).evaluate(tabulate(combinations([centres(knots)]), xs, f))
        .relativeError;
    expect(errorWith({ refine: false })).toBeGreaterThan(0.1);
    expect(errorWith()).toBeLessThan(0.03);
  });

  test.each(["dense", "bilinear"])("keeps each network's own scaling at its point, with a %s head", async (head) => {
    const inputs = [1, 2, 3, 4].map((k) => mapped(normals([30, 3, 4], k), (value) => 10 * k + k * value));
    const nets = inputs.map(
      (_, seed) =>
        new MatrixNet({
          input: [3, 4],
          layers: [
            [2, 4, 4],
            [4, 3],
          ],
          head,
          output: { shape: [2, 3] },
          seed,
        }),
    );
    for (const [k, net] of nets.entries())
      await net.fit(
        inputs[k],
        mapped(normals([30, 2, 3], k + 5), (value) => k + value / (k + 1)),
        { epochs: 2 },
      );
    const model = VaryingModel.fromLocalModels(
      [
        [0, 1],
        [5, 6],
      ],
      [nets.slice(0, 2), nets.slice(2)],
    );
    for (const [k, p] of combinations([
      [0, 1],
      [5, 6],
    ]).entries()) {
      expect(relativeDistance(model.predict(p, inputs[k]), nets[k].predict(inputs[k]))).toBeLessThan(1e-5);
    }
    expectError(() => VaryingModel.fromLocalModels([[0, 1, 2]], nets), ShapeError, "4 networks");
  });
});

test("matrix networks as local models tell bars apart by their angle to the parameter", async () => {
  const bars = (angles, seed) => {
    const parameters = angles.flatMap((angle) => Array(120).fill(angle));
    const outputs = parameters.map((_, i) => i % 2);
    const inputs = mapped(normals([parameters.length, 9, 9], seed), (noise, i) => {
      const row = Math.floor(i / 81);
      const angle = ((parameters[row] + 90 * outputs[row]) * Math.PI) / 180;
      return (
        0.2 * noise +
        Math.exp(-((((i % 9) - 4) * Math.sin(angle) - ((Math.floor(i / 9) % 9) - 4) * Math.cos(angle)) ** 2))
      );
    });
    return { parameters, inputs, outputs };
  };
  // The same picture is class 0 at one angle and class 1 at another, so no single network can do it.
  const angles = evenly(0, 150, 6);
  const model = await VaryingModel.fit(bars(angles, 1), {
    local: { input: [9, 9], layers: [[8, 8]], output: { classes: 2 } },
  });
  const others = bars(centres(angles), 2);
  expect(model.evaluate(others).accuracy).toBeGreaterThan(0.95);
  expect([...model.at([15]).classify(sampleOf(others.inputs, 1))]).toEqual([1]);
  expect(model.report.heldOutError).toBeLessThan(0.5);
  expectError(() => model.interval([15], sampleOf(others.inputs, 1)), ValueError, "no intervals");
  for (const data of [undefined, bars(angles, 1)])
    expect((await model.reduce({ ranks: 3, data })).evaluate(others).accuracy).toBeGreaterThan(0.95);
});
