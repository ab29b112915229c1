import { batchSizes, nameOf, otherShapes, reference, trainingFlops } from "../networks.js";
import { percent, table, times } from "../report.js";
import type { Sessions } from "../sessions.js";
import { against, sideBySide } from "../timing.js";

const activations = ["leakyRelu", "tanh", "sigmoid", "identity"] as const;
const networks = [...otherShapes, ...activations.map((activation) => ({ ...reference, activation }))];
const seconds = 0.05;

/** Training and prediction on other shapes than the reference's, beside the peers and the machine's limit. */
export async function shapes(sessions: Sessions): Promise<void> {
  const [two, one] = [await sessions.modenet(2), await sessions.modenet(1)];
  const trainers = await sessions.peers("tfjs", "jax");
  const predictors = [...trainers, ...(await sessions.peers("onnx"))];

  const training = table(
    "Training at batch 64",
    "Input",
    "Samples a second",
    "Lead",
    "Over",
    "One thread's share of the limit",
  );
  for (const network of networks) {
    const { speed, lead, rival } = await against(
      8,
      () => two.trainingSpeed(network, 64, 2 * seconds),
      trainers,
      (peer) => peer.peerSpeed("step", network, 64, 2 * seconds),
    );
    const { single, limit } = await sideBySide(6, {
      single: () => one.trainingSpeed(network, 64, 2 * seconds),
      limit: () => one.peakGflops(),
    });
    training(nameOf(network), speed, times(lead), rival, percent((single * trainingFlops(network)) / 1e9 / limit));
  }

  const prediction = table(
    "predict against the best of TensorFlow.js, jax-js and ONNX Runtime Web",
    "Input",
    "One sample, µs",
    ...batchSizes.map((batch) => `Batch ${batch}`),
  );
  for (const network of networks) {
    const results = [];
    for (const batch of batchSizes) {
      results.push(
        await against(
          8,
          () => two.predictionSpeed(network, batch, seconds),
          predictors,
          (peer) => peer.peerSpeed("predict", network, batch, seconds),
        ),
      );
    }
    prediction(nameOf(network), 1e6 / (results[0]?.speed as number), ...results.map(({ lead }) => times(lead)));
  }
}
