import { MatrixNet, ValueError } from "modenet";
import { toOnnx } from "modenet/onnx";
import { describe, expect, test } from "vitest";
import { expectError, randomSource, relativeDistance, times } from "./support.js";

const pairs = (count, seed) => {
  const { normal } = randomSource(seed);
  return times(count, () => [normal(), normal()]);
};
const [train, held, again] = [pairs(2000, 1), pairs(1000, 2), pairs(2000, 3)];
const side = ([first]) => Number(first > 0);
const curve = ([first, second]) => Math.sin(first) + second / 2;
const each = (rows, change) => rows.map((row) => row.map(change));
const classifier = (options) => new MatrixNet({ input: 2, output: { classes: 2 }, ...options });
const regressor = (options) => new MatrixNet({ input: 2, output: { shape: 1 }, ...options });
const reloaded = (net) => MatrixNet.load(net.save());
// A clean fit of the curve has an error of 0.01 to 0.03.
const goodFit = 0.05;

describe("a classifier learns as from clean data", () => {
  const spoiled = (value, isHit) => train.map((row, i) => (isHit(i) ? [value, row[1]] : row));
  test.each([
    ["one cell of −9999", spoiled(-9999, (i) => i === 7)],
    ["one cell of 1e30", spoiled(1e30, (i) => i === 7)],
    ["a tenth of its cells at −9999", spoiled(-9999, (i) => i % 10 === 3)],
    ["glitches of all sizes", train.map((row, i) => (i < 5 ? [6 ** (i + 1), row[1]] : row))],
  ])("with %s", async (_, x) => {
    const net = classifier();
    await net.fit(x, train.map(side));
    expect(net.evaluate(held, held.map(side)).accuracy).toBeGreaterThan(0.99);
  });

  test("from fifty rows with a cell of −9999", async () => {
    const net = classifier();
    await net.fit(spoiled(-9999, (i) => i === 7).slice(0, 50), train.slice(0, 50).map(side));
    expect(net.evaluate(held, held.map(side)).accuracy).toBeGreaterThan(0.92);
  });

  test.each([
    ["timestamps", (value) => 1.7e9 + 60 * value, train],
    ["pressures", (value) => 101325 + 0.002 * value, train],
    ["a large batch of timestamps", (value) => 1.7e9 + 60 * value, pairs(40_000, 4)],
    ["values that span decades", (value) => Math.exp(3 * value), train],
  ])("from %s, after saving and after copying its weights too", async (_, unit, rows) => {
    const [net, copy] = [classifier(), classifier()];
    await net.fit(each(rows, unit), rows.map(side));
    copy.setWeights(net.getWeights());
    const x = each(held, unit);
    expect(net.evaluate(x, held.map(side)).accuracy).toBeGreaterThan(0.98);
    for (const other of [reloaded(net), copy]) expect(other.predict(x)).toEqual(net.predict(x));
  });

  test("from augmented images on a large offset", async () => {
    const { normal } = randomSource();
    const y = times(200, (i) => i % 2);
    const x = y.map((label) => times(6, (row) => times(6, () => 1e9 + normal() + (row < 3 ? 3 * label : 0))));
    const net = classifier({ input: [6, 6] });
    await net.fit(x, y, { augment: true, epochs: 10 });
    expect(net.evaluate(x, y).accuracy).toBeGreaterThan(0.98);
  });
});

describe("a regression", () => {
  test.each([
    ["one target of 1e9", (i) => i === 5, (x) => [x, 1e9]],
    ["a twentieth of its targets at −9999", (i) => i % 20 === 5, (x) => [x, -9999]],
    ["glitches of all sizes", (i) => i < 5, (x, _, i) => [x, 30 * 6 ** i]],
    ["one input of −9999", (i) => i === 5, (x, y) => [[-9999, x[1]], y]],
    ["whole rows of −9999", (i) => i % 50 === 5, () => [[-9999, -9999], -9999]],
  ])("sets aside %s, and says so", async (_, isHit, spoil) => {
    const rows = train.map((x, i) => (isHit(i) ? spoil(x, curve(x), i) : [x, curve(x)]));
    const net = regressor();
    const { outliers } = await net.fit(...[0, 1].map((k) => rows.map((row) => row[k])));
    expect(outliers).toEqual(times(2000, (i) => i).filter(isHit));
    expect(net.evaluate(held, held.map(curve)).rmse).toBeLessThan(goodFit);
  });

  test.each([
    ["a resonance", ([first]) => 1 / ((first - 0.3) ** 2 + 1e-3), (value) => value],
    ["a long tail", ([first]) => Math.exp(2 * first), (value) => Math.exp(2 * value)],
  ])("learns %s, whose far values are no outliers", async (_, truth, unit) => {
    const net = regressor();
    expect((await net.fit(each(train, unit), train.map(truth))).outliers).toEqual([]);
    expect(relativeDistance(net.predict(each(held, unit)), held.map(truth))).toBeLessThan(0.1);
  });

  test("extrapolates", async () => {
    const net = regressor({ layers: [] });
    await net.fit(
      train,
      train.map(([a, b]) => a - 2 * b),
    );
    expect(net.predict([1000, -500]).data[0]).toBeCloseTo(2000, 0);
  });

  test("answers in float64 where float32 would blur its targets, and then cannot be exported", async () => {
    const net = regressor();
    const pressure = (row) => 101325 + 0.002 * curve(row);
    await net.fit(train, train.map(pressure));
    const { data } = reloaded(net).predict(held);
    expect(
      relativeDistance(
        data.map((value) => (value - 101325) / 0.002),
        held.map(curve),
      ),
    ).toBeLessThan(goodFit);
    expectError(() => toOnnx(net), ValueError, "Element 0 of the target is 101325");
  });

  test.each([
    ["sigmoid", (row) => 1 / (1 + Math.exp(-2 * curve(row)))],
    ["sigmoid", (row) => 50 + 40 * Math.tanh(curve(row))],
    ["tanh", (row) => Math.tanh(curve(row))],
    ["relu", (row) => 1000 * Math.max(0, curve(row))],
  ])("with a %s output reaches all of its targets", async (activation, truth) => {
    const [net, streamed] = times(2, () => regressor({ output: { shape: 1, activation } }));
    await net.fit(train, train.map(truth));
    expect(relativeDistance(net.predict(held), held.map(truth))).toBeLessThan(goodFit);
    for (const row of [...train, ...again]) streamed.partialFit(row, truth(row));
    expect(relativeDistance(streamed.predict(held), held.map(truth))).toBeLessThan(0.3);
  });
});

describe("a second fit", () => {
  const same = (row) => row;
  test.each([
    ["a constant feature comes to spread by 1e4", ([a]) => [a, 5], ([a, b]) => [a, 1e4 * b]],
    ["the data is 100 times wider", same, (row) => row.map((value) => 100 * value)],
    ["the data is 1,000 times narrower", same, (row) => row.map((value) => value / 1000)],
    ["the data is shifted by 6", same, (row) => row.map((value) => value + 6)],
    ["the data is shifted by 100", same, (row) => row.map((value) => value + 100)],
  ])("is about as good as a fresh network's when %s", async (_, before, after) => {
    // One seed's two errors can differ twofold by chance.
    const errors = { carried: 0, fresh: 0 };
    for (const seed of [1, 2, 3]) {
      const net = regressor({ seed });
      await net.fit(train.map(before), train.map(before).map(curve));
      for (const [name, model] of Object.entries({ carried: reloaded(net), fresh: regressor({ seed }) })) {
        await model.fit(again.map(after), again.map(curve));
        errors[name] += model.evaluate(again.map(after), again.map(curve)).rmse;
      }
    }
    expect(errors.carried).toBeLessThan(2 * errors.fresh);
  });

  test("keeps the scaling for a part of the same data, and the predictions where it follows wider data", async () => {
    const net = classifier();
    await net.fit(train, train.map(side));
    const [weights, predictions] = [net.getWeights(), net.predict(held)];
    const idle = { epochs: 1, learningRate: 1e-12 };
    const part = train.filter(([first]) => first > 1.5);
    await net.fit(part, part.map(side), idle);
    expect(net.getWeights()["input.offset"]).toEqual(weights["input.offset"]);
    await net.fit(
      each(again, (value) => 3.5 * value),
      again.map(side),
      idle,
    );
    expect(net.getWeights()["input.factor"].data[0]).toBeLessThan(weights["input.factor"].data[0] / 3);
    expect(relativeDistance(net.predict(held), predictions)).toBeLessThan(1e-4);
  });

  test("leaves alone a scaling that was set by hand, which is saved and exported from the start", async () => {
    const net = regressor();
    const plain = toOnnx(net);
    net.setWeights({ "target.offset": [100] });
    expect(reloaded(net).predict([0, 0]).data[0]).toBe(100);
    expect(toOnnx(net).length).toBeGreaterThan(plain.length);
    const copy = reloaded(net);
    await copy.fit(train, train.map(curve), { epochs: 1 });
    expect([...copy.getWeights()["target.offset"].data]).toEqual([100]);
  });
});

describe.each(["adam", "kaczmarz"])("a stream learned by %s", (optimizer) => {
  const moved = (rows, factor, shift = 0) => rows.map((row) => [row.map((v) => factor * v + shift), curve(row)]);
  const feed = (net, rows) => rows.map(([x, y]) => net.partialFit(x, y));
  const errorOn = (net, rows) => net.evaluate(...[0, 1].map((k) => rows.map((row) => row[k]))).rmse;
  const quiet = held.map((row) => [row.map((value) => value / 1000), row[0] / 1000]);

  test.each([
    ["starts at rest", times(1000, () => [[0, 0], 0]), moved(train, 1)],
    ["starts at rest with noise", quiet, moved(train, 1)],
    ["starts with a wild sample", [[[-9999, 0], 1e9]], moved(train, 1)],
    ["grows 100 times wider", moved(held, 1), moved(train, 100)],
    ["shifts by 100", moved(held, 1), moved(train, 1, 100)],
    ["has timestamps", [], moved(train, 60, 1.7e9)],
  ])("that %s ends about as well as a plain one", (_, start, rest) => {
    const [net, plain] = times(2, () => regressor({ optimizer }));
    feed(net, [...start, ...rest, ...rest]);
    feed(plain, moved([...train, ...train], 1));
    expect(errorOn(net, rest)).toBeLessThan(1.6 * errorOn(plain, moved(train, 1)));
  });

  test.each([
    [-9999, 1],
    [1e9, 1],
    [-9999, 100],
  ])("is unharmed by a target of %d, %d times in a row", (value, count) => {
    const net = regressor({ optimizer });
    feed(net, moved(train, 1));
    const before = net.predict(held);
    const results = feed(
      net,
      times(count, (i) => [again[i], value]),
    );
    expect(results.map(({ outliers }) => outliers)).toEqual(times(count, () => 1));
    expect(net.predict(held)).toEqual(before);
  });

  test("that is sorted by class, the first of them at rest, learns them all", () => {
    const sampleOf = ([a, b], label) => (label ? [20 * label - 30 + 3 * a, 5 * b] : [a / 1000, b / 1000]);
    const net = classifier({ output: { classes: 3 }, optimizer });
    for (const [i, row] of [...train, ...again].entries()) {
      const label = i < 1200 ? Math.floor(i / 400) : i % 3;
      net.partialFit(sampleOf(row, label), label);
    }
    const y = held.map((_, i) => i % 3);
    const x = held.map((row, i) => sampleOf(row, y[i]));
    expect(net.evaluate(x, y).accuracy).toBeGreaterThan(0.9);
  });
});

describe.each([1, 2, 3])("a quiet row, with seed %d,", (seed) => {
  const { normal } = randomSource(seed);
  const traces = (count, rows) => [
    times(count, (i) => rows(i % 2).map((row) => times(32, row))),
    times(count, (i) => i % 2),
  ];

  test("that is irrelevant may drift", async () => {
    const rows = (level) => (label) => [
      (t) => Math.sin((t / 5) * (1 + label)) + normal() / 2,
      (t) => Math.cos(t / 4 + label) + normal() / 2,
      () => level + 0.01 * normal(),
    ];
    const net = classifier({ input: [3, 32], seed });
    await net.fit(...traces(16, rows(9.81)));
    for (const level of [9.81, 9.76, 9.21])
      expect(reloaded(net).evaluate(...traces(100, rows(level))).accuracy).toBeGreaterThan(0.95);
  });

  test("that carries the class is learned, and followed beyond its range", async () => {
    const rows = (step) => (label) => [normal, normal, () => 9.81 + step * (label - 0.5) + 0.01 * normal()];
    const net = classifier({ input: [3, 32], seed });
    await net.fit(...traces(16, rows(0.04)));
    for (const step of [0.04, 1]) expect(net.evaluate(...traces(100, rows(step))).accuracy).toBeGreaterThan(0.95);
  });
});
