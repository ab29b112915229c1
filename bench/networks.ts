import type { Activation } from "modenet";

/** A classifier that every library can build: bilinear layers of [rows, cols] or dense ones of [units], then a dense head. */
export interface Network {
  input: number[];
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

export const batchSizes = [1, 7, 64, 1024];

export const nameOf = ({ input, activation }: Network) =>
  input.join("×") + (activation === "relu" ? "" : `, ${activation}`);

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
export function trainingFlops({ input, layers, classes }: Network): number {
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
