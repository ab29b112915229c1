import { batchSizes, type Network, nameOf, otherShapes, reference, trainingFlops, windowShapes } from "../networks.js";
import { percent, table, times } from "../report.js";
import type { Session, Sessions } from "../sessions.js";
import { against, sideBySide } from "../timing.js";

const activations = ["leakyRelu", "tanh", "sigmoid", "identity"] as const;
const networks = [...otherShapes, ...activations.map((activation) => ({ ...reference, activation }))];
const seconds = 0.05;

/** Training and prediction on other shapes than the reference's, beside the peers and the machine's limit. */
export async function shapes(sessions: Sessions): Promise<void> {
  const [two, one] = [await sessions.modenet(2), await sessions.modenet(1)];
  const trainers = await sessions.peers("tfjs", "jax");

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
    training(nameOf(network), speed, times(lead), rival, await shareOfLimit(one, network));
  }
  await predictions(two, networks, [...trainers, ...(await sessions.peers("onnx"))]);
}

/** The same for windows. No peer trains them at a speed worth timing here; the race has that. */
export async function windows(sessions: Sessions): Promise<void> {
  const [two, one] = [await sessions.modenet(2), await sessions.modenet(1)];
  const row = table(
    "Training at batch 64",
    "Input, taps:channels/stride",
    "Samples a second",
    "One thread's share of the limit",
  );
  for (const network of windowShapes)
    row(nameOf(network), await two.trainingSpeed(network, 64, 4 * seconds), await shareOfLimit(one, network));
  await predictions(two, windowShapes, await sessions.peers("tfjs", "onnx"));
}

async function shareOfLimit(one: Session, network: Network): Promise<string> {
  const { single, limit } = await sideBySide(4, {
    single: () => one.trainingSpeed(network, 64, 2 * seconds),
    limit: () => one.peakGflops(),
  });
  return percent((single * trainingFlops(network)) / 1e9 / limit);
}

async function predictions(two: Session, all: Network[], peers: Awaited<ReturnType<Sessions["peers"]>>): Promise<void> {
  const prediction = table(
    "predict against the best peer",
    "Input",
    "One sample, µs",
    ...batchSizes.map((batch) => `Batch ${batch}`),
  );
  for (const network of all) {
    // Only the exported model has a pooling.
    const predictors = peers.filter(([, , name]) => name === "onnx" || !network.windows?.some((each) => each[3]));
    const results = [];
    for (const batch of batchSizes) {
      results.push(
        await against(
          5,
          () => two.predictionSpeed(network, batch, seconds),
          predictors,
          (peer) => peer.peerSpeed("predict", network, batch, seconds),
        ),
      );
    }
    prediction(nameOf(network), 1e6 / (results[0]?.speed as number), ...results.map(({ lead }) => times(lead)));
  }
}
