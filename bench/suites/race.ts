import { type Network, reference } from "../networks.js";
import { percent, table, times } from "../report.js";
import type { Sessions } from "../sessions.js";
import type { Entry } from "../tasks/peers.js";

const mlp = (units: number): Network => ({ ...reference, layers: [[units]] });

const entries: [name: string, Omit<Entry, "samples">][] = [
  ["MLP 128, batch 64", { model: mlp(128), batch: 64, rate: 0.004 }],
  ["MLP 128, batch 256", { model: mlp(128), batch: 256, rate: 0.008 }],
  ["MLP 256, batch 512", { model: mlp(256), batch: 512, rate: 0.008 }],
  ["CNN 8, batch 128", { model: 8, batch: 128, rate: 0.02 }],
  ["matrix network, batch 64", { model: reference, batch: 64, rate: 0.015 }],
  ["matrix network, batch 512", { model: reference, batch: 512, rate: 0.03 }],
];

// Each run has its rate decay to zero over its own length, which suits every library best.
const lengths = [15_000, 22_000, 30_000, 42_000, 60_000, 120_000, 180_000, 300_000];
const goals = [0.97, 0.98];

type Run = (samples: number) => Promise<{ seconds: number; accuracy: number }>;

/** The seconds of the shortest runs that reach each goal. It gives up on a run that could not beat `toBeat`. */
async function race(run: Run, toBeat: number[]): Promise<{ reached: number[]; best: number }> {
  const reached = goals.map(() => Infinity);
  let [best, secondsPerSample] = [0, 0];
  for (const samples of lengths) {
    if (goals.every((_, i) => Number.isFinite(reached[i]) || samples * secondsPerSample > (toBeat[i] as number))) break;
    const { seconds, accuracy } = await run(samples);
    [best, secondsPerSample] = [Math.max(best, accuracy), seconds / samples];
    for (const [i, goal] of goals.entries()) if (accuracy >= goal) reached[i] = Math.min(reached[i] as number, seconds);
  }
  return { reached, best };
}

/** Time to an accuracy on MNIST. modenet has its defaults and its whole call timed; a peer has its choice of model. */
export async function timeToAccuracy(sessions: Sessions): Promise<void> {
  const session = await sessions.modenet();
  await session.fitMnist({}, { epochs: 1 });
  const ours = await race(
    (samples) => session.fitMnist({}, { epochs: Math.ceil(samples / 60_000) }, Math.min(samples, 60_000)),
    [60, 60],
  );
  const row = table("Seconds to a test accuracy", "Library", "Model", "97%", "98%", "Best accuracy seen");
  const cells = (reached: number[]) => reached.map((seconds) => (Number.isFinite(seconds) ? seconds : "not sooner"));
  row("modenet", "default", ...cells(ours.reached), percent(ours.best, 2));
  let toBeat = [15, 15];
  for (const [label, peer, name] of await sessions.peers("jax", "tfjs")) {
    for (const [model, entry] of entries) {
      // Its wasm backend has no gradient for a convolution's filters.
      if (name === "tfjs" && typeof entry.model === "number") continue;
      const { reached, best } = await race((samples) => peer.peerOnMnist({ ...entry, samples }), toBeat);
      toBeat = toBeat.map((seconds, i) => Math.min(seconds, reached[i] as number));
      row(label, model, ...cells(reached), percent(best, 2));
    }
  }
  row(
    "modenet's lead",
    "",
    ...toBeat.map((seconds, i) => (seconds === 15 ? "over " : "") + times(seconds / (ours.reached[i] as number))),
    "",
  );
}
