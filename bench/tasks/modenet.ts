import { type FitOptions, init, MatrixNet, type MatrixNetOptions, memory, type TensorLike } from "modenet";
import { labels, type Network, noise, reference, sizeOf } from "../networks.js";
import { callsPerSecond, median } from "../timing.js";
import { files, loadMnist } from "./files.js";

/** `wasm` is the URL of a build to load in place of the package's. */
export async function start(threads?: number, wasm?: string) {
  const started = performance.now();
  return {
    ...(await init({ threads, ...(wasm && { wasmUrl: () => wasm }) })),
    milliseconds: performance.now() - started,
  };
}

/** GFLOP/s of one thread, with the SIMD level that modenet uses here. */
export async function peakGflops(): Promise<number> {
  const { instance } = await WebAssembly.instantiate(await files.read(`build/bench/peak-${(await init()).simd}.wasm`));
  const run = () => (instance.exports.multiplyAdds as (rounds: number, seed: number) => number)(500_000, 0.5);
  return (run() * (await callsPerSecond(run, 0.15))) / 1e9;
}

export function build({ input, windows = [], layers, activation, classes }: Network): MatrixNet {
  const first = windows.flatMap(([window, channels, stride, pool]) => [
    { window, channels, stride },
    ...(pool ? [{ pool, window: 2 }] : []),
  ]);
  return new MatrixNet({ input, layers: [...first, ...layers], activation, output: { classes } });
}

let Net = MatrixNet;

/** Makes `fitMnist` use the build at this URL. */
export async function startRelease(url: string): Promise<void> {
  const release: typeof import("modenet") = await import(url);
  await release.init();
  Net = release.MatrixNet;
}

/** Times the whole of `fit` on the training images, and scores the 10,000 test images. */
export async function fitMnist(
  network: Partial<MatrixNetOptions> | { depth: number },
  options: FitOptions,
  images = 60_000,
  folder?: string,
) {
  const { train, test } = await loadMnist(folder);
  const input = [28, 28];
  const net =
    "depth" in network
      ? Net.paper({ input, classes: 10, ...network })
      : new Net({ input, output: { classes: 10 }, ...network });
  const x = { shape: [images, ...input], data: train.x.data.subarray(0, 784 * images) };
  const started = performance.now();
  const history = await net.fit(x, train.y.data.subarray(0, images), options);
  const seconds = (performance.now() - started) / 1000;
  const { accuracy = 0 } = net.evaluate(test.x, test.y);
  const weights = net.parameterCount;
  net.dispose();
  return {
    seconds,
    samplesPerSecond: (images * history.epochs.length) / seconds,
    accuracy,
    weights,
    heapBytes: Net === MatrixNet ? memory().heapBytes : Number.NaN,
  };
}

export type InputKind = "float32" | "float64" | "bytes" | "nested";

function inputsOf(shape: number[], kind: InputKind): TensorLike {
  const data = noise(sizeOf(shape)).map((value) => Math.floor(value * 256));
  if (kind !== "nested")
    return {
      shape,
      data: kind === "bytes" ? Uint8Array.from(data) : kind === "float64" ? Float64Array.from(data) : data,
    };
  const nest = (axis: number, offset: number): TensorLike =>
    axis === shape.length
      ? (data[offset] as number)
      : Array.from({ length: shape[axis] as number }, (_, i) => nest(axis + 1, offset * (shape[axis] as number) + i));
  return nest(0, 0);
}

/** Samples a second through `fit`, on noise. */
export async function trainingSpeed(
  network: Network,
  batchSize: number,
  seconds: number,
  kind: InputKind = "float32",
): Promise<number> {
  const count = batchSize * Math.ceil(Math.min(4096, 2e6 / sizeOf(network.input)) / batchSize);
  const [x, y] = [inputsOf([count, ...network.input], kind), labels(count, network.classes)];
  const net = build(network);
  await net.fit(x, y, { epochs: 1, batchSize });
  const { samplesPerSecond } = await net.fit(x, y, { epochs: 1, batchSize });
  const history = await net.fit(x, y, { epochs: Math.ceil((seconds * samplesPerSecond) / count), batchSize });
  net.dispose();
  return history.samplesPerSecond;
}

export async function predictionSpeed(
  network: Network,
  batch: number,
  seconds: number,
  kind: InputKind = "float32",
): Promise<number> {
  const x = inputsOf([batch, ...network.input], kind);
  const net = build(network);
  const speed = batch * (await callsPerSecond(() => net.predict(x), seconds));
  net.dispose();
  return speed;
}

/** Predictions a second of computing, when each comes 4 ms after the last, as in an animation. */
export async function loneCallSpeed(network: Network, batch: number): Promise<number> {
  const x = inputsOf([batch, ...network.input], "float32");
  const net = build(network);
  const times = [];
  for (let call = 0; call < 60; call++) {
    await new Promise((resolve) => setTimeout(resolve, 4));
    const start = performance.now();
    net.predict(x);
    times.push(performance.now() - start);
  }
  net.dispose();
  return 1000 / median(times);
}

/** One epoch on so many 28×28 images of bytes, and then how long an abort takes inside one batch of them all. */
export async function fitAtScale(count: number) {
  const x = { shape: [count, 28, 28], data: new Uint8Array(784 * count) };
  for (let i = 0; i < x.data.length; i++) x.data[i] = i % 251;
  const y = labels(count, 10);
  const net = build(reference);
  const { seconds } = await net.fit(x, y, { epochs: 1 });
  const controller = new AbortController();
  let due = 0;
  const onProgress = () => {
    if (due) return;
    due = performance.now() + 25;
    setTimeout(() => controller.abort(), 25);
  };
  await net.fit(x, y, { batchSize: count, signal: controller.signal, onProgress }).catch(() => {});
  const abortMs = performance.now() - due;
  net.dispose();
  return { seconds, heapBytes: memory().heapBytes, abortMs };
}
