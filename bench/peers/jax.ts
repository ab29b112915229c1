import { blockUntilReady, defaultDevice, grad, init, jit, lax, nn, numpy as np, tree } from "@jax-js/jax";
import type { Operations, Peer } from "./peer.js";

const ops: Operations<np.Array> = {
  matmul: (a, b) => np.matmul(a, b),
  add: (a, b) => a.add(b),
  reshape: (x, shape) => x.reshape(shape),
  transpose: (x, axes) => np.transpose(x, axes),
  convolve: (x, filter, bias, { from, stride }) =>
    nn.relu(
      lax
        .conv(x.reshape([-1, ...from]), np.transpose(filter, [3, 2, 0, 1]), [stride, stride], "SAME")
        .add(bias.reshape([-1, 1, 1])),
    ),
  activate: (x, name) => (name === "identity" ? x : name === "tanh" ? np.tanh(x) : nn[name](x)),
};

type State = [weights: np.Array[], means: np.Array[], variances: np.Array[]];

export async function load(): Promise<Peer> {
  await init("wasm");
  defaultDevice("wasm");
  return (model, loss, optimizer = "adam") => {
    const zeros = () =>
      optimizer === "adam"
        ? model.weights.map(({ shape, data }) => np.array(new Float32Array(data.length), { shape }))
        : [];
    let state: State = [model.weights.map(({ shape, data }) => np.array(data, { shape })), zeros(), zeros()];
    let steps = 0;

    const lossOf = (weights: np.Array[], x: np.Array, y: np.Array, batch: number) => {
      const outputs = model.forward(ops, weights, x, batch);
      const targets = y.reshape(outputs.shape);
      const terms = loss === "crossEntropy" ? nn.logSoftmax(outputs).mul(targets) : np.square(outputs.sub(targets));
      return terms.sum().mul((loss === "crossEntropy" ? -1 : 1) / batch);
    };
    // The whole step is compiled: the gradient and the update.
    const step = jit(
      ([weights, means, variances]: State, x: np.Array, y: np.Array, rate: np.Array, batch: number): State => {
        const gradients = grad((values: np.Array[]) => lossOf(values, x, y, batch))(tree.ref(weights));
        const next: State = [[], [], []];
        for (const [i, gradient] of gradients.entries()) {
          let direction = gradient;
          if (optimizer === "adam") {
            const mean = (means[i] as np.Array).mul(0.9).add(gradient.ref.mul(0.1));
            const variance = (variances[i] as np.Array).mul(0.99).add(np.square(gradient).mul(0.01));
            direction = mean.ref.div(np.sqrt(variance.ref).add(1e-8));
            next[1].push(mean);
            next[2].push(variance);
          }
          next[0].push((weights[i] as np.Array).sub(direction.mul(rate.ref)));
        }
        rate.dispose();
        return next;
      },
      { staticArgnums: [4] },
    );
    const predict = jit(
      (weights: np.Array[], x: np.Array, batch: number) => {
        const outputs = model.forward(ops, weights, x, batch);
        return loss === "crossEntropy" ? nn.softmax(outputs) : outputs;
      },
      { staticArgnums: [2] },
    );
    return {
      async step(x, y, batch, rate) {
        steps++;
        const corrected = optimizer === "adam" ? (rate * Math.sqrt(1 - 0.99 ** steps)) / (1 - 0.9 ** steps) : rate;
        const inputs = np.array(x, { shape: model.inputShape(batch) });
        state = await blockUntilReady(
          step(state, inputs, np.array(y), np.array(Float32Array.of(corrected), { shape: [] }), batch),
        );
      },
      predict: (x, batch) => predict(tree.ref(state[0]), np.array(x, { shape: model.inputShape(batch) }), batch).data(),
      dispose: () => tree.dispose(state),
    };
  };
}
