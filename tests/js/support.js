import { expect } from "vitest";

/** A seeded generator of numbers in [0, 1), with `normal` and `below` beside it. */
export function randomSource(seed = 1) {
  let state = (seed * 2654435761) % 2147483647 || 1;
  const uniform = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  uniform.normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  uniform.below = (count) => Math.floor(uniform() * count);
  return uniform;
}

export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

export const sizeOf = (shape) => shape.reduce((a, b) => a * b, 1);

export function normals(shape, seed = 1, Data = Float32Array) {
  const random = randomSource(seed);
  return { shape, data: new Data(sizeOf(shape)).map(() => random.normal()) };
}

export const mapped = ({ shape, data }, change) => ({ shape, data: data.map(change) });

export function sampleOf({ shape, data }, index) {
  const size = sizeOf(shape.slice(1));
  return { shape: shape.slice(1), data: data.slice(index * size, (index + 1) * size) };
}

/** Noise in which class k has a bright row k. */
export function stripes(count, shape = [6, 8], seed = 1, classes = 3) {
  const x = normals([count, ...shape], seed);
  const y = Int32Array.from({ length: count }, (_, i) => i % classes);
  const cols = shape.at(-1);
  for (const [i, label] of y.entries()) {
    for (let col = 0; col < cols; col++) x.data[i * sizeOf(shape) + label * cols + col] += 2.5;
  }
  return { x, y };
}

export function matmul(a, b) {
  const [rows, depth] = a.shape;
  const cols = b.shape[1];
  const data = new Float64Array(rows * cols).map((_, i) => {
    let sum = 0;
    for (let k = 0; k < depth; k++) sum += a.data[Math.floor(i / cols) * depth + k] * b.data[k * cols + (i % cols)];
    return sum;
  });
  return { shape: [rows, cols], data };
}

export function orthogonal(size, seed) {
  const { data } = normals([size, size], seed, Float64Array);
  const rows = Array.from({ length: size }, (_, i) => data.subarray(i * size, (i + 1) * size));
  for (const [i, row] of rows.entries()) {
    for (const earlier of rows.slice(0, i)) {
      const along = row.reduce((sum, value, k) => sum + value * earlier[k], 0);
      row.set(row.map((value, k) => value - along * earlier[k]));
    }
    const length = Math.hypot(...row);
    row.set(row.map((value) => value / length));
  }
  return { shape: [size, size], data };
}

export const norm = (values) => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));

export function relativeDistance(actual, expected) {
  const [a, e] = [actual, expected].map((value) => Float64Array.from(value.data ?? value));
  expect(a.length).toBe(e.length);
  return norm(a.map((value, i) => value - e[i])) / norm(e);
}

export const evenly = (low, high, count) =>
  Array.from({ length: count }, (_, i) => low + ((high - low) * i) / (count - 1));
export const centres = (points) => points.slice(1).map((point, i) => (point + points[i]) / 2);
export const combinations = (axes) =>
  axes.reduce((all, axis) => all.flatMap((start) => axis.map((value) => [...start, value])), [[]]);

/** Rows of y = f(p, x) for every point and x. */
export function tabulate(points, xs, f) {
  const rows = points.flatMap((p) => xs.map((x) => ({ p, x })));
  return {
    parameters: rows.map(({ p }) => p),
    inputs: rows.map(({ x }) => [x]),
    outputs: rows.map(({ p, x }) => [f(p, x)].flat()),
  };
}

export function expectError(call, kind, message) {
  expect(call).toThrow(kind);
  expect(call).toThrow(message);
}

/** Between them, they have every operation. */
export const networksToExport = [
  { input: [6, 8], output: { classes: 3 } },
  { input: [6, 8], output: { classes: 3 }, head: "bilinear", activation: "leakyRelu", bias: false },
  { input: [3, 5, 7], output: { classes: 3 }, preset: "accurate", activation: "tanh" },
  {
    input: [4, 9],
    layers: [[3, 5, 2], 6, { shape: 6, residual: true }, [2, 3]],
    output: { shape: [2, 3, 4] },
    head: "bilinear",
  },
  { input: [5], layers: [], output: { shape: [2, 2], activation: "sigmoid" } },
  { input: [2, 4], layers: [[2, 4]], output: { classes: 3 }, head: "cells" },
  { input: [3, 14, 17], output: { classes: 3 }, preset: "accurate" },
  { input: [2, 61], output: { classes: 3 }, preset: "accurate", activation: "tanh" },
  {
    input: [9, 11],
    layers: [
      { window: [2, 3], channels: 3, dilation: [3, 2], stride: [1, 2], bias: false },
      { pool: "mean", window: 3, stride: 2, padding: "same" },
      [2, 6, 5],
      { window: 3, channels: 4, padding: "valid" },
      { pool: "max" },
    ],
    output: { shape: [2] },
  },
];

/** A simulated low-pass filter, whose every column spans decades; and some rows to ask, within its ranges and far outside. */
export function filterTable() {
  const hertz = evenly(0, 4, 25).map((exponent) => 10 ** exponent);
  const respond = ([seconds], f) => [
    1 / Math.hypot(1, f * seconds),
    (-f * seconds) / Math.hypot(1, 0.01 * f * seconds),
  ];
  const column = (...values) => ({ shape: [values.length, 1], data: Float32Array.from(values) });
  return {
    respond,
    data: tabulate([[0.001], [0.003], [0.01], [0.03], [0.1], [0.3], [1]], hertz, respond),
    names: { names: ["seconds"], inputNames: ["hertz"], outputNames: ["gain", "lag"] },
    asked: { parameters: column(0.001, 0.02, 0.5, 1, -3, 40), inputs: column(1, 77, 9000, 0.9, 1e7, 0.01) },
  };
}

/** The share of some rows' outputs that lie within a varying model's intervals. */
export function coverageOf(model, { parameters, inputs, outputs }, options) {
  const { lower, upper } = model.interval(parameters, inputs, options);
  return outputs.flat().filter((y, i) => y >= lower.data[i] && y <= upper.data[i]).length / lower.data.length;
}
