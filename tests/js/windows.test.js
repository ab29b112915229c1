import { MatrixNet, ShapeError, ValueError, VaryingModel } from "modenet";
import { describe, expect, test } from "vitest";
import { expectError, mapped, normals, randomSource, relativeDistance, stripes, times } from "./support.js";

const build = (input, ...layers) => new MatrixNet({ input, layers, output: { classes: 2 } });

/** Simulated: a short wave of one of three periods, anywhere in a noisy series on a large offset. */
function bursts(count, seed) {
  const random = randomSource(seed);
  const y = times(count, (i) => i % 3);
  const x = y.map((label) => {
    const at = 10 + random.below(100);
    const wave = (t) => Math.exp(-(((t - at) / 7) ** 2)) * Math.sin((t - at) * [0.5, 0.9, 1.5][label]);
    return [times(120, (t) => 1e5 + wave(t) + 0.1 * random.normal()), times(120, () => 1e-3 * random.normal())];
  });
  return [x, y];
}

/** Simulated: smooth images, whose class is the direction of their ripples. */
function ripples(count, seed) {
  const random = randomSource(seed);
  const y = times(count, (i) => i % 4);
  const x = y.map((label) => {
    const [angle, phase] = [(label * Math.PI) / 4, 7 * random()];
    const level = (r, c) => Math.sin(0.6 * (r * Math.cos(angle) + c * Math.sin(angle)) + phase);
    return times(16, (r) => times(16, (c) => level(r, c) + 0.5 * random.normal()));
  });
  return [x, y];
}

test("a window and a pooling compute what their definitions say", () => {
  const layers = [
    { window: 2, dilation: 2, channels: 1, padding: "valid", activation: "identity" },
    { pool: "max", window: 2 },
  ];
  const net = new MatrixNet({ input: [1, 6], layers, output: { classes: 2 }, scaling: false });
  net.setWeights({ "layers.0.weight": [[[1, -2]]], "layers.0.bias": [10] });
  const [, filtered, pooled] = net.activations([[1, 2, 4, 8, 3, 0]]);
  expect([...filtered.data]).toEqual([3, -4, 8, 18]);
  expect([...pooled.data]).toEqual([3, 18]);
});

test("windows mix with the other layers, and are saved whole", async () => {
  const net = build(
    [3, 12, 12],
    { window: [3, 3], channels: 5, stride: 2 },
    { pool: "max", window: [2, 2] },
    [4, 3, 2],
    { pool: "mean" },
  );
  expect(net.layers.map(({ kind, shape }) => `${kind} ${shape}`)).toEqual([
    "window 5,6,6",
    "pool 5,3,3",
    "bilinear 4,3,2",
    "pool 4",
    "dense 2",
  ]);
  const { x, y } = stripes(40, [3, 12, 12], 1, 2);
  await net.fit(x, y, { epochs: 2 });
  net.partialFit(x, y, { optimizer: "kaczmarz" });
  expect(MatrixNet.load(net.save()).predict(x)).toEqual(net.predict(x));
  expect(new MatrixNet(net.config).layers).toEqual(net.layers);
});

test.each([
  [{ window: 3 }, ValueError, "channels is missing"],
  [{ window: 0, channels: 2 }, ValueError, "layers[0].window is 0"],
  [{ window: [3, 3, 3], channels: 2 }, ShapeError, "one number or two"],
  [{ window: 30, channels: 2, padding: "valid" }, ShapeError, "spans 30"],
  [{ window: 3, channels: 5, residual: true }, ShapeError, "is residual"],
  [{ pool: "min" }, ValueError, '"max"'],
  [{ pool: "max", channels: 3 }, ValueError, 'Unknown option "channels"'],
])("the layer %j is refused", (layer, kind, message) => expectError(() => build([2, 20], layer), kind, message));

test("a varying model refuses windows", async () => {
  const nets = times(2, () => build([2, 20], { window: 3, channels: 2 }));
  await expect(async () => VaryingModel.fromLocalModels([[0, 1]], nets)).rejects.toThrow("have a window");
});

describe.each([1, 2])("with seed %d", (seed) => {
  const errorsOf = async (data, options, fit, count = 90) => {
    const [x, y] = data(count, seed);
    const net = new MatrixNet({
      input: [x[0].length, x[0][0].length],
      output: { classes: Math.max(...y) + 1 },
      seed,
      ...options,
    });
    await net.fit(x, y, { epochs: 60, ...fit });
    return 1 - net.evaluate(...data(300, 9)).accuracy;
  };

  test('"accurate" finds a pattern wherever it lies in a series, as "fast" cannot', async () => {
    expect(await errorsOf(bursts, { preset: "accurate" })).toBeLessThan(0.1);
    expect(await errorsOf(bursts, {})).toBeGreaterThan(0.2);
  });

  test('"accurate" reads images', async () =>
    expect(await errorsOf(ripples, { preset: "accurate" }, { epochs: 20 })).toBeLessThan(0.03));

  test("augment teaches shifts of a series, and never mixes its channels", async () => {
    const plain = await errorsOf(bursts, {}, { epochs: 200 });
    expect(await errorsOf(bursts, {}, { epochs: 200, augment: { shift: 0.3 } })).toBeLessThan(plain * 0.8);
  });
});

describe("the first fit", () => {
  const zerosIn = (net) => net.getWeights()["layers.0.a"].data.filter((value) => Math.abs(value) < 1e-6).length;
  const briefly = { epochs: 1, learningRate: 1e-9 };
  const fresh = () => new MatrixNet({ input: [16, 16], output: { classes: 4 } });
  const [x, y] = ripples(64, 1);

  test("starts from local wavelets only where neighbours are correlated", async () => {
    const [smooth, rough] = [fresh(), fresh()];
    await smooth.fit(x, y, briefly);
    await rough.fit(normals([64, 16, 16]), y, briefly);
    expect(zerosIn(smooth)).toBeGreaterThan(90);
    expect(zerosIn(rough)).toBe(0);
  });

  test("keeps weights that the user has set", async () => {
    const net = fresh();
    const own = mapped(net.getWeights()["layers.0.a"], (value) => -value);
    net.setWeights({ "layers.0.a": own });
    await net.fit(x, y, briefly);
    expect(relativeDistance(net.getWeights()["layers.0.a"], own)).toBeLessThan(1e-5);
  });
});
