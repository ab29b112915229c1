import { nameOf, otherShapes, trainingFlops } from "../networks.js";
import { percent, table, times } from "../report.js";
import type { Sessions } from "../sessions.js";
import { sideBySide } from "../timing.js";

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
  for (const network of otherShapes) {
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
  for (const network of otherShapes) {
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
