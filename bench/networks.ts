import type { Activation } from "modenet";

/** A classifier that every library can build: bilinear layers of [rows, cols] or dense ones of [units], then a dense head. */
export interface Network {
  input: number[];
  /** Rectified windows that come before the layers, each perhaps with a pooling of 2 after it. */
  windows?: [taps: number, channels: number, stride: number, pool?: "max"][];
  layers: number[][];
  activation: Activation;
  classes: number;
}

export const reference: Network = {
  input: [28, 28],
  layers: [
    [28, 28],
    [28, 28],
  ],
  activation: "relu",
  classes: 10,
};

export const twoLayers = (input: number[], layer = input.slice(-2)): Network => ({
  ...reference,
  input,
  layers: [layer, layer],
});

export const otherShapes = [
  twoLayers([5, 7]),
  twoLayers([16, 16]),
  twoLayers([12, 29]),
  twoLayers([40, 10]),
  twoLayers([6, 500], [6, 32]),
  twoLayers([3, 32, 32]),
  twoLayers([128, 128], [32, 32]),
];

export const windowed = (input: number[], ...windows: Required<Network>["windows"]): Network => ({
  ...reference,
  input,
  windows,
  layers: [],
});

export const windowShapes = [
  windowed([1, 28, 28], [5, 8, 2], [3, 16, 2], [3, 16, 1]),
  windowed([1, 28, 28], [3, 8, 1, "max"], [3, 16, 1, "max"]),
  windowed([3, 32, 32], [3, 16, 2], [3, 32, 2]),
  windowed([3, 45, 61], [5, 12, 2], [3, 24, 3]),
  windowed([6, 100], [9, 16, 1], [5, 16, 2]),
  windowed([2, 999], [7, 8, 2], [7, 24, 2]),
];

/** The sizes that each window takes and gives, as [channels, rows, cols]. A series has one row. */
export function windowSizes({ input, windows = [] }: Network) {
  const isSeries = input.length === 2;
  let size = isSeries ? [input[0] as number, 1, input[1] as number] : input;
  return windows.map(([taps, channels, stride, pool]) => {
    const from = size as [number, number, number];
    const to = [channels, Math.ceil(from[1] / stride), Math.ceil(from[2] / stride)];
    size = pool ? to.map((length, axis) => (axis === 0 ? length : length >> 1)) : to;
    return { from, to, pooled: size, stride, filter: [isSeries ? 1 : taps, taps, from[0], channels] };
  });
}

export const batchSizes = [1, 7, 64, 1024];

export const nameOf = ({ input, activation, windows = [] }: Network) =>
  input.join("×") +
  windows.map(([taps, channels, stride, pool]) => `, ${taps}:${channels}/${stride}${pool ? " pooled" : ""}`).join("") +
  (activation === "relu" ? "" : `, ${activation}`);

export const sizeOf = (shape: number[]) => shape.reduce((a, b) => a * b, 1);

/** Repeatable noise in [0, 1). */
export function noise(length: number, seed = 1): Float32Array<ArrayBuffer> {
  let state = seed * 7919;
  return new Float32Array(length).map(() => {
    state = (state * 48271) % 2147483647;
    return state / 2147483648;
  });
}

export function labels(count: number, classes: number): Int32Array<ArrayBuffer> {
  return Int32Array.from(noise(count, 2), (value) => value * classes);
}

/** Of the matrix products in one sample's training step, with each layer in its cheaper order. */
export function trainingFlops(network: Network): number {
  const { input, layers, classes } = network;
  if (network.windows) {
    const sizes = windowSizes(network);
    const costs = sizes.map(({ to, filter }, k) => (k === 0 ? 2 : 3) * sizeOf(to.slice(1)) * sizeOf(filter));
    return 2 * costs.reduce((a, b) => a + b, 3 * classes * sizeOf(sizes.at(-1)?.pooled ?? []));
  }
  const [channels = 1, rows = 1, cols = 1] = [1, 1, ...input].slice(-3);
  let [m, n] = [rows, cols];
  // A product is done forward, for its weights' gradient and, unless it is the very first, for its input's.
  let passes = channels > 1 ? 3 : 2;
  let multiplyAdds = channels > 1 ? 2 * channels * m * n : 0;
  for (const [p = 1, q = 1] of layers) {
    multiplyAdds += Math.min(passes * p * m * n + 3 * p * n * q, passes * m * n * q + 3 * p * m * q);
    [m, n, passes] = [p, q, 3];
  }
  return 2 * (multiplyAdds + 3 * m * n * classes);
}
