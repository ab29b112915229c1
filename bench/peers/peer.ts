import { type Network, noise, sizeOf, windowSizes } from "../networks.js";

export interface Weight {
  shape: number[];
  data: Float32Array<ArrayBuffer>;
}

/** The few operations that the networks need. Each consumes its arguments, as in jax-js. */
export interface Operations<T> {
  matmul(a: T, b: T): T;
  add(a: T, b: T): T;
  reshape(x: T, shape: number[]): T;
  transpose(x: T, axes: number[]): T;
  /** A rectified window with "same" padding, in the library's own layout. Its filter has [height, width, from, to] values. */
  convolve(x: T, filter: T, bias: T, size: ReturnType<typeof windowSizes>[number]): T;
  activate(x: T, activation: Network["activation"]): T;
}

/** A model for the peers, on inputs that are already scaled and laid out as it likes them. */
export interface Model {
  weights: Weight[];
  inputShape(batch: number): number[];
  forward<T>(ops: Operations<T>, weights: T[], x: T, batch: number): T;
}

export type Loss = "crossEntropy" | "squaredError";

/** A model with its weights and Adam's state inside a peer library. */
export interface Trainer {
  /** `y` is one-hot for cross-entropy. */
  step(x: Float32Array<ArrayBuffer>, y: Float32Array<ArrayBuffer>, batch: number, rate: number): Promise<void> | void;
  /** Probabilities, or outputs. */
  predict(x: Float32Array<ArrayBuffer>, batch: number): Promise<ArrayLike<number>> | ArrayLike<number>;
  dispose(): void;
}

export type Peer = (model: Model, loss: Loss, optimizer?: "adam" | "sgd") => Trainer;

/**
 * The peers' fastest form of a network. A batch is laid out [channel][row][sample][col], so that A·X and X·B are each
 * one 2-D product after a free reshape. With no `classes`, there is no head and no bias.
 */
export function modelOf(network: Network): Model {
  if (network.windows) return convolutionalModel(network);
  const { input, layers, activation, classes } = network;
  const weights: Weight[] = [];
  const add = (shape: number[], fanIn: number) =>
    weights.push({
      shape,
      data: noise(sizeOf(shape), weights.length + 3).map((u) => (2 * u - 1) * Math.sqrt(3 / fanIn)),
    }) - 1;
  const [channels = 1, rows = 1, cols = 1] = [1, 1, ...input].slice(-3);
  const isFlat = (layers[0]?.length ?? 1) === 1;
  type Step = <T>(ops: Operations<T>, weight: (index: number) => T, x: T, batch: number) => T;
  const steps: Step[] = [];
  let shape = isFlat ? [sizeOf(input)] : [rows, cols];
  if (channels > 1 && !isFlat) {
    const mix = add([1, channels], channels);
    steps.push((ops, w, x, batch) => ops.matmul(w(mix), ops.reshape(x, [channels, rows * batch * cols])));
  }
  for (const [index, layer] of [...layers, ...(classes ? [[classes]] : [])].entries()) {
    const [m = 1, n = 1] = shape;
    const [p = 1, q = 1] = layer;
    if (layer.length === 1) {
      if (shape.length === 2) steps.push((ops, _, x, batch) => ops.transpose(ops.reshape(x, [m, batch, n]), [1, 0, 2]));
      const [weight, bias] = [add([m * n, p], m * n), add([p], Infinity)];
      steps.push((ops, w, x, batch) => ops.add(ops.matmul(ops.reshape(x, [batch, m * n]), w(weight)), w(bias)));
    } else {
      const [a, b] = [add([p, m], m), add([n, q], n)];
      const left =
        (width: number): Step =>
        (ops, w, x, batch) =>
          ops.matmul(w(a), ops.reshape(x, [m, batch * width]));
      const right =
        (height: number): Step =>
        (ops, w, x, batch) =>
          ops.matmul(ops.reshape(x, [height * batch, n]), w(b));
      steps.push(...(p * n * (m + q) <= m * q * (n + p) ? [left(n), right(p)] : [right(m), left(q)]));
      if (classes) {
        const bias = add([p, 1, q], Infinity);
        steps.push((ops, w, x, batch) => ops.add(ops.reshape(x, [p, batch, q]), w(bias)));
      }
    }
    if (index < layers.length) steps.push((ops, _, x) => ops.activate(x, activation));
    shape = layer;
  }
  return {
    weights,
    inputShape: (batch) => (isFlat ? [batch, sizeOf(input)] : [channels * rows, batch * cols]),
    forward: (ops, values, x, batch) =>
      steps.reduce((value, step) => step(ops, (i) => values[i] as typeof x, value, batch), x),
  };
}

function convolutionalModel(network: Network): Model {
  const sizes = windowSizes(network);
  const head = modelOf({
    input: [sizeOf(sizes.at(-1)?.to ?? [])],
    layers: [],
    activation: "relu",
    classes: network.classes,
  });
  const weights = sizes.flatMap(({ filter }, k) => [
    {
      shape: filter,
      data: noise(sizeOf(filter), k + 1).map((u) => (2 * u - 1) * Math.sqrt(3 / sizeOf(filter.slice(0, 3)))),
    },
    { shape: filter.slice(3), data: new Float32Array(filter[3] as number) },
  ]);
  return {
    weights: [...weights, ...head.weights],
    inputShape: (batch) => [batch, sizeOf(network.input)],
    forward(ops, values, x, batch) {
      const at = (index: number) => values[index] as typeof x;
      const features = sizes.reduce((value, size, k) => ops.convolve(value, at(2 * k), at(2 * k + 1), size), x);
      return head.forward(ops, values.slice(weights.length), features, batch);
    },
  };
}
