import * as tf from "@tensorflow/tfjs";
import { setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import type { Operations, Peer } from "./peer.js";

const ops: Operations<tf.Tensor> = {
  matmul: (a, b) => tf.matMul(a, b),
  add: (a, b) => tf.add(a, b),
  reshape: (x, shape) => tf.reshape(x, shape),
  transpose: (x, axes) => tf.transpose(x, axes),
  convolve: (x, filter, bias, { from: [channels, rows, cols], stride }) =>
    tf.fused.conv2d({
      x: tf.reshape(x, [-1, rows, cols, channels]) as tf.Tensor4D,
      filter: filter as tf.Tensor4D,
      strides: stride,
      pad: "same",
      bias,
      activation: "relu",
    }),
  activate: (x, name) =>
    name === "identity"
      ? x
      : name === "leakyRelu"
        ? tf.leakyRelu(x, 0.01)
        : { relu: tf.relu, tanh: tf.tanh, sigmoid: tf.sigmoid }[name](x),
};

export async function load(): Promise<Peer> {
  if ("location" in globalThis) setWasmPaths("/bench/node_modules/@tensorflow/tfjs-backend-wasm/dist/");
  tf.enableProdMode();
  if (!(await tf.setBackend("wasm"))) throw new Error("TensorFlow.js could not start its wasm backend.");
  return (model, loss, optimizerName = "adam") => {
    const weights = model.weights.map(({ shape, data }) => tf.tidy(() => tf.variable(tf.tensor(data, shape))));
    const optimizer = optimizerName === "adam" ? tf.train.adam(0.01, 0.9, 0.99) : tf.train.sgd(1e-6);
    const forward = (x: Float32Array, batch: number) =>
      model.forward<tf.Tensor>(ops, weights, tf.tensor(x, model.inputShape(batch)), batch);
    return {
      step(x, y, batch, rate) {
        Object.assign(optimizer, { learningRate: rate });
        tf.tidy(() => {
          optimizer.minimize(
            () => {
              const outputs = forward(x, batch);
              const targets = tf.tensor(y, outputs.shape);
              const terms =
                loss === "crossEntropy"
                  ? tf.mul(tf.logSoftmax(outputs), targets)
                  : tf.squaredDifference(outputs, targets);
              return tf.mul(tf.sum(terms), (loss === "crossEntropy" ? -1 : 1) / batch);
            },
            false,
            weights,
          );
        });
      },
      predict: (x, batch) =>
        tf.tidy(() => (loss === "crossEntropy" ? tf.softmax(forward(x, batch)) : forward(x, batch)).dataSync()),
      dispose() {
        optimizer.dispose();
        tf.dispose(weights);
      },
    };
  };
}
