import { MatrixNet, ValueError, VaryingModel } from "modenet";
import { describe, expect, test } from "vitest";
import { expectError, randomSource, relativeDistance, times } from "./support.js";

// Each row is an exponent, spread evenly over six decades, and a value of noise.
const draw = (count, seed) => {
  const uniform = randomSource(seed);
  return times(count, () => [6 * uniform() - 3, uniform.normal()]);
};
const [train, held] = [draw(2000, 1), draw(1000, 2)];
const raised = ([exponent, other]) => [10 ** exponent, other];
const wave = ([exponent]) => Math.sin(exponent);
const regressor = (options) => new MatrixNet({ input: 2, output: { shape: 1 }, ...options });
const hasLogTerm = (net) => "input.logFactor" in net.getWeights();
const errorOf = (net, inputOf, truth) => relativeDistance(net.predict(held.map(inputOf)), held.map(truth));

async function fitted(inputOf, truth, rows = train, net = regressor()) {
  await net.fit(rows.map(inputOf), rows.map(truth));
  return net;
}

// On a linear scale alone, the wave's error is 0.25.
const goodFit = 0.05;

describe("an input that spans decades", () => {
  test.each([
    ["positive", raised],
    ["negative", ([exponent, other]) => [-(10 ** exponent), other]],
    ["tiny", ([exponent, other]) => [10 ** (exponent - 15), 1e5 * other]],
  ])("is told apart in each of them, if it is %s", async (_, inputOf) => {
    expect(errorOf(await fitted(inputOf, wave), inputOf, wave)).toBeLessThan(goodFit);
  });

  test("may hold zeros and failed readings", async () => {
    const inputOf = (row) => (row[1] > 0.5 ? [0, 0] : raised(row));
    const truth = (row) => (row[1] > 0.5 ? 1 : wave(row));
    const net = regressor();
    await net.fit(train.map(inputOf).with(3, [-9999, 0]).with(9, [1e30, 0]), train.map(truth));
    // The truth jumps at zero, so the error is 0.04 to 0.06, by seed.
    expect(errorOf(net, inputOf, truth)).toBeLessThan(1.5 * goodFit);
  });

  test.each([50, 2000])("decides a class in its lowest decades, from %d rows", async (count) => {
    const label = ([exponent]) => Number(exponent > -1);
    const net = await fitted(raised, label, train.slice(0, count), regressor({ output: { classes: 2 } }));
    expect(net.evaluate(held.map(raised), held.map(label)).accuracy).toBeGreaterThan(count < 100 ? 0.9 : 0.99);
  });

  test.each([1, 2, 3, 4, 5])("stays linear where the target is, from fifty rows of seed %d", async (seed) => {
    const truth = ([exponent, other]) => 10 ** exponent / 200 + other;
    expect(errorOf(await fitted(raised, truth, draw(50, seed)), raised, truth)).toBeLessThan(0.1);
  });

  test("stays linear in a network that is", async () => {
    expect(hasLogTerm(await fitted(raised, wave, train, regressor({ layers: [] })))).toBe(false);
  });

  test("is found in a stream", () => {
    const net = regressor({ output: { classes: 2 } });
    const label = ([exponent]) => Number(exponent > -1);
    for (const row of draw(10_000, 3)) net.partialFit(raised(row), label(row));
    expect(net.evaluate(held.map(raised), held.map(label)).accuracy).toBeGreaterThan(0.95);
  });

  test("is found in one row of a matrix, but not in an image", async () => {
    const uniform = randomSource();
    const { normal } = uniform;
    const factorsOf = async (cell) => {
      const net = new MatrixNet({ input: [3, 8], output: { classes: 2 } });
      const x = times(100, () => times(3, (row) => times(8, () => cell(row))));
      await net.fit(
        x,
        times(100, (i) => i % 2),
        { epochs: 1 },
      );
      return net.getWeights()["input.logFactor"]?.data;
    };
    const factors = await factorsOf((row) => (row === 1 ? Math.exp(3 * normal()) : normal()));
    expect([...factors].map(Math.sign)).toEqual(times(24, (i) => Number(i >> 3 === 1)));
    expect(await factorsOf(() => Math.floor(256 ** uniform()) / 255)).toBeUndefined();
  });

  test.each([
    ["comes to", ([exponent, other]) => [160 * (exponent + 3), other], raised],
    ["ceases to", raised, (row) => row],
  ])("is scaled anew when it %s in a second fit", async (_, first, second) => {
    const net = await fitted(second, wave, train, await fitted(first, wave));
    expect(errorOf(net, second, wave)).toBeLessThan(2 * goodFit);
  });

  test("keeps its term in a file and in copied weights, and loses it to weights that have none", async () => {
    const [net, plain, copy] = [await fitted(raised, wave), await fitted((row) => row, wave), regressor()];
    const x = held.map(raised);
    copy.setWeights(net.getWeights());
    for (const other of [MatrixNet.load(net.save()), copy]) expect(other.predict(x)).toEqual(net.predict(x));
    copy.setWeights(plain.getWeights());
    expect(copy.predict(held)).toEqual(plain.predict(held));
  });

  test("keeps its term when networks are joined, which must then share it", async () => {
    const first = await fitted(raised, wave);
    const second = await fitted(raised, (row) => 1.2 * wave(row), train, MatrixNet.load(first.save()));
    const model = VaryingModel.load(VaryingModel.fromLocalModels([[0, 1]], [first, second]).save());
    const x = held.map(raised);
    expect(relativeDistance(model.predict([0], x), first.predict(x))).toBeLessThan(1e-4);
    expect(relativeDistance(model.at([1]).predict(x), second.predict(x))).toBeLessThan(1e-4);
    const apart = await fitted(raised, wave, held);
    expectError(() => VaryingModel.fromLocalModels([[0, 1]], [first, apart]), ValueError, "spans decades");
  });
});
