import { init } from "modenet";
import { toOnnx } from "modenet/onnx";
import { labels, type Network, noise, sizeOf } from "../networks.js";
import type { Peer } from "../peers/peer.js";
import { callsPerSecond } from "../timing.js";
import { type Labelled, loadMnist } from "./files.js";
import { build } from "./modenet.js";

export type PeerName = "tfjs" | "jax" | "onnx";

let peer: Peer;
let onnxThreads = 0;

/** Each peer gets a page of its own. The two that train find their threads themselves. */
export async function startPeer(name: PeerName, threads: number): Promise<void> {
  if (name === "onnx") {
    onnxThreads = threads;
    await init({ threads: 1 });
  } else {
    peer = await (await (name === "tfjs" ? import("../peers/tfjs.js") : import("../peers/jax.js"))).load();
  }
}

function oneHot(classesOfSamples: ArrayLike<number>, classes: number): Float32Array<ArrayBuffer> {
  const result = new Float32Array(classesOfSamples.length * classes);
  for (let i = 0; i < classesOfSamples.length; i++) result[i * classes + (classesOfSamples[i] as number)] = 1;
  return result;
}

/** Samples a second. The peer is spared shuffling, scaling and laying out its batches, and its compile time. */
export async function peerSpeed(
  job: "step" | "predict",
  network: Network,
  batch: number,
  seconds: number,
): Promise<number> {
  if (onnxThreads > 0) return onnxSpeed(network, batch, seconds);
  const { modelOf } = await import("../peers/peer.js");
  const hasHead = network.classes > 0;
  const trainer = peer(modelOf(network), hasHead ? "crossEntropy" : "squaredError", hasHead ? "adam" : "sgd");
  const x = noise(batch * sizeOf(network.input)).map((value) => value - 0.5);
  const y = hasHead ? oneHot(labels(batch, network.classes), network.classes) : x;
  const call = job === "step" ? () => trainer.step(x, y, batch, 1e-4) : () => trainer.predict(x, batch);
  await call();
  const speed = batch * (await callsPerSecond(call, seconds));
  trainer.dispose();
  return speed;
}

async function onnxSpeed(network: Network, batch: number, seconds: number): Promise<number> {
  const net = build(network);
  const run = await (await import("../peers/ort.js")).loadSession(toOnnx(net), network, onnxThreads);
  net.dispose();
  const x = noise(batch * sizeOf(network.input));
  return batch * (await callsPerSecond(() => run(x, batch), seconds));
}

export interface Entry {
  model: Network;
  batch: number;
  rate: number;
  samples: number;
}

/** Trains on MNIST with a warm-up and a linear decay. Only the steps are timed, without the first, which compiles. */
export async function peerOnMnist({
  model,
  batch,
  rate,
  samples,
}: Entry): Promise<{ seconds: number; accuracy: number }> {
  const { modelOf } = await import("../peers/peer.js");
  const { train, test } = await loadMnist();
  const trainer = peer(modelOf(model), "crossEntropy");
  const byRows = model.layers[0]?.length === 2;
  const inputsAt = ({ x }: Labelled, first: number, count: number) =>
    new Float32Array(784 * count).map((_, i) => {
      const offset = byRows ? (Math.floor(i / 28) % count) * 784 + Math.floor(i / 28 / count) * 28 + (i % 28) : i;
      return ((x.data[first * 784 + offset] as number) - 33) / 79;
    });

  const steps = Math.ceil(samples / batch);
  let seconds = 0;
  for (let step = 0; step < steps; step++) {
    // MNIST comes shuffled, and each pass cuts it at other places.
    const start = (step * batch) % (60_000 - batch + 1);
    const [x, y] = [inputsAt(train, start, batch), oneHot(train.y.data.subarray(start, start + batch), 10)];
    const before = performance.now();
    await trainer.step(x, y, batch, rate * Math.min((step + 1) / (0.05 * steps), 1 - step / steps));
    if (step > 0) seconds += (performance.now() - before) / 1000;
  }
  let correct = 0;
  // A run of a few steps is only for its pace.
  for (let first = 0; first < 10_000 && samples >= 10_000; first += 1000) {
    const scores = Array.from(await trainer.predict(inputsAt(test, first, 1000), 1000));
    for (let i = 0; i < 1000; i++) {
      const row = scores.slice(10 * i, 10 * i + 10);
      correct += Number(row.indexOf(Math.max(...row)) === test.y.data[first + i]);
    }
  }
  trainer.dispose();
  return { seconds, accuracy: correct / 10_000 };
}

/** Full-batch Adam on an MLP until it reaches an error, or the time is up. Arrays are [rows, 3] and [rows]. */
export async function peerRegression(train: Rows, test: Rows, hidden: number[], target: number, limit: number) {
  const { modelOf } = await import("../peers/peer.js");
  const trainer = peer(
    modelOf({ input: [3], layers: hidden.map((units) => [units]), activation: "tanh", classes: 1 }),
    "squaredError",
  );
  const [x, y, probe] = [Float32Array.from(train.x), Float32Array.from(train.y), Float32Array.from(test.x)];
  let [seconds, error] = [0, Infinity];
  while (seconds < limit && error > target) {
    const before = performance.now();
    for (let step = 0; step < 50; step++) await trainer.step(x, y, y.length, 0.02 * (1 - seconds / limit));
    seconds += (performance.now() - before) / 1000;
    const predicted = await trainer.predict(probe, test.y.length);
    error = Math.min(
      error,
      Math.sqrt(test.y.reduce((sum, value, i) => sum + (value - (predicted[i] as number)) ** 2, 0) / test.y.length),
    );
  }
  trainer.dispose();
  return { seconds, error };
}

/** Standardised. */
export interface Rows {
  x: number[];
  y: number[];
}
