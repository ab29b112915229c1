import { type Network, reference } from "../networks.js";
import { percent, table, times } from "../report.js";
import type { Sessions } from "../sessions.js";
import { against } from "../timing.js";

const oneLayer: Network = { input: [28, 28], layers: [[28, 28]], activation: "identity", classes: 0 };

/** The peers take a plain gradient step, which is less than half the work of the Kaczmarz rule. */
export async function online(sessions: Sessions): Promise<void> {
  const [ours, peers] = [await sessions.modenet(), await sessions.peers("tfjs", "jax")];
  const row = table("One-sample updates a second, 28×28", "Call", "modenet", "Lead", "Over");
  for (const [name, of, network] of [
    ["BilinearModel.update", "model", oneLayer],
    ["partialFit, kaczmarz", "kaczmarz", reference],
    ["partialFit, adam", "adam", reference],
  ] as const) {
    const { speed, lead, rival } = await against(
      4,
      () => ours.updateSpeed(of, 0.3),
      peers,
      (peer) => peer.peerSpeed("step", network, 1, 0.3),
    );
    row(name, speed, times(lead), rival);
  }
}

/** Table 1 of Pliss et al., with dense networks beside it. */
export async function paper(sessions: Sessions): Promise<void> {
  const session = await sessions.modenet();
  const row = table("MNIST test error", "Layers", "Network", "Rule", "Weights", "Epochs", "Seconds", "Error", "Paper");
  const dense = (units: number, depth: number) => ({
    layers: Array(depth - 1).fill([units]),
    activation: "tanh" as const,
    bias: false,
  });
  for (const [depth, published] of [
    [3, "25%"],
    [5, "20%"],
    [10, "18%"],
  ] as const) {
    const report = async (
      name: string,
      network: Parameters<typeof session.fitMnist>[0],
      optimizer: "kaczmarz" | "adam",
      epochs: number,
      figure = "",
    ) => {
      const { weights, seconds, accuracy } = await session.fitMnist(network, {
        optimizer,
        epochs,
        ...(optimizer === "adam" && { learningRate: 0.005 }),
      });
      row(depth, name, optimizer, String(weights), epochs, seconds, percent(1 - accuracy, 1), figure);
    };
    await report("matrix", { depth }, "kaczmarz", 3, published);
    const weightsWith = (units: number) => 794 * units + (depth - 2) * units * units;
    let units = 1;
    while (weightsWith(units + 0.5) < depth * 1568) units++;
    await report(`dense, equal weights (${units} units)`, dense(units, depth), "kaczmarz", 3);
    await report(`dense, equal weights (${units} units)`, dense(units, depth), "adam", 3);
    // One sample at a time, 784 units would take many minutes.
    await report("dense, equal width (784 units)", dense(784, depth), "adam", 1);
  }
}
