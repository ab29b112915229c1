import { type Network, reference, trainingFlops } from "../networks.js";
import { percent, table, times } from "../report.js";
import type { Sessions } from "../sessions.js";
import { median, sideBySide } from "../timing.js";

const twoLayers = (input: number[], layer = input.slice(-2)): Network => ({
  ...reference,
  input,
  layers: [layer, layer],
});

const networks = [
  twoLayers([5, 7]),
  twoLayers([16, 16]),
  twoLayers([12, 29]),
  twoLayers([40, 10]),
  twoLayers([6, 500], [6, 32]),
  twoLayers([3, 32, 32]),
  twoLayers([128, 128], [32, 32]),
];
const nameOf = ({ input }: Network) => input.join("×");
const seconds = 0.06;

/** Training and prediction on other shapes than the reference's, beside the peers and the machine's limit. */
export async function shapes(sessions: Sessions): Promise<void> {
  const [two, one, onnx] = [await sessions.modenet(2), await sessions.modenet(1), await sessions.modenet(1, "page")];
  const [tfjs, jax] = [await sessions.peer("tfjs"), await sessions.peer("jax")];

  const training = table(
    "Training at batch 64",
    "Input",
    "Samples a second",
    "Against the faster peer",
    "One thread's share of the limit",
    "Two threads against one",
  );
  for (const network of networks) {
    const speeds = await sideBySide(3, {
      two: () => two.trainingSpeed(network, 64, 6 * seconds),
      one: () => one.trainingSpeed(network, 64, 6 * seconds),
      limit: () => one.peakGflops(),
      tfjs: () => tfjs.peerSpeed("step", network, 64, 3 * seconds),
      jax: () => jax.peerSpeed("step", network, 64, 3 * seconds),
    });
    const share = (speeds.one * trainingFlops(network)) / 1e9 / speeds.limit;
    training(
      nameOf(network),
      speeds.two,
      times(speeds.two / Math.max(speeds.tfjs, speeds.jax)),
      percent(share),
      times(speeds.two / speeds.one),
    );
  }

  const batches = [1, 7, 64, 1024];
  const prediction = table(
    "predict against the best of TensorFlow.js, jax-js and ONNX Runtime Web",
    "Input",
    "One sample, µs",
    ...batches.map((batch) => `Batch ${batch}`),
  );
  for (const network of networks) {
    const results = [];
    for (const batch of batches) {
      results.push(
        await sideBySide(2, {
          ours: () => two.predictionSpeed(network, batch, seconds),
          onnx: () => onnx.onnxSpeed(network, batch, seconds),
          tfjs: () => tfjs.peerSpeed("predict", network, batch, seconds),
          jax: () => jax.peerSpeed("predict", network, batch, seconds),
        }),
      );
    }
    prediction(
      nameOf(network),
      1e6 / (results[0]?.ours as number),
      ...results.map(({ ours, ...peers }) => times(ours / Math.max(...Object.values(peers)))),
    );
  }
}

/** modenet alone: batch sizes, threads, activations, kinds of input, and start-up. */
export async function calls(sessions: Sessions): Promise<void> {
  const [two, one] = [await sessions.modenet(2), await sessions.modenet(1)];
  const batches = [1, 7, 64, 1024];
  const threads = table(
    "Two threads against one: training / prediction",
    "Input",
    ...batches.map((batch) => `Batch ${batch}`),
  );
  for (const network of [networks[0], networks[2], networks[5]] as Network[]) {
    const cells = [];
    for (const batch of batches) {
      const speeds = await sideBySide(3, {
        fitTwo: () => two.trainingSpeed(network, batch, seconds / 2),
        fitOne: () => one.trainingSpeed(network, batch, seconds / 2),
        predictTwo: () => two.predictionSpeed(network, batch, seconds / 2),
        predictOne: () => one.predictionSpeed(network, batch, seconds / 2),
      });
      cells.push(`${times(speeds.fitTwo / speeds.fitOne)} / ${times(speeds.predictTwo / speeds.predictOne)}`);
    }
    threads(nameOf(network), ...cells);
  }

  const variants = table("The reference network at batch 64, samples a second", "Variant", "fit", "predict");
  const measure = async (name: string, network: Network, kind: Parameters<typeof two.trainingSpeed>[3] = "float32") =>
    variants(
      name,
      await two.trainingSpeed(network, 64, 2 * seconds, kind),
      await two.predictionSpeed(network, 64, 2 * seconds, kind),
    );
  for (const activation of ["relu", "leakyRelu", "tanh", "sigmoid", "identity"] as const)
    await measure(activation, { ...reference, activation });
  for (const kind of ["float64", "bytes", "nested"] as const) await measure(`${kind} input`, reference, kind);

  const scale = table("One epoch on images of bytes", "Images", "Seconds", "Heap, MB", "Abort, ms");
  for (const count of [60_000, 600_000]) {
    const run = await (await sessions.modenet()).fitAtScale(count);
    scale(count, run.seconds, run.heapBytes / 1e6, run.abortMs);
  }

  const starts = [];
  for (let run = 0; run < 5; run++) starts.push((await (await sessions.open()).start()).milliseconds);
  table("init() with a warm cache", "Median ms")(median(starts));
}
