import { cpSync } from "node:fs";
import path from "node:path";
import type { MatrixNetOptions } from "modenet";
import { type Network, reference, windowed } from "../networks.js";
import { percent, table, times } from "../report.js";
import type { Session, Sessions } from "../sessions.js";
import type { Entry } from "../tasks/peers.js";
import { median, sideBySide } from "../timing.js";

const mlp = (units: number): Network => ({ ...reference, layers: [[units]] });
const cnn = (...windows: [taps: number, channels: number, stride: number][]) => windowed([1, 28, 28], ...windows);

type Entries = [name: string, Omit<Entry, "samples">][];

const quickEntries: Entries = [
  ["MLP 128, batch 64", { model: mlp(128), batch: 64, rate: 0.004 }],
  ["MLP 128, batch 256", { model: mlp(128), batch: 256, rate: 0.008 }],
  ["MLP 256, batch 512", { model: mlp(256), batch: 512, rate: 0.008 }],
  ["CNN 8, batch 128", { model: cnn([5, 8, 2]), batch: 128, rate: 0.02 }],
  ["matrix network, batch 64", { model: reference, batch: 64, rate: 0.015 }],
  ["matrix network, batch 512", { model: reference, batch: 512, rate: 0.03 }],
];

const accurateEntries: Entries = [
  ["CNN 8, 16, batch 128", { model: cnn([5, 8, 2], [5, 16, 2]), batch: 128, rate: 0.015 }],
  ["CNN 8, 16, 16, batch 64", { model: cnn([5, 8, 2], [3, 16, 2], [3, 16, 1]), batch: 64, rate: 0.01 }],
];

// Each run has its rate decay to zero over its own length, which suits every library best.
const lengths = [15_000, 22_000, 30_000, 42_000, 60_000, ...[2, 3, 4, 5, 6, 8].map((epochs) => epochs * 60_000)];

type Run = (samples: number) => Promise<{ seconds: number; accuracy: number }>;

/** The shortest run that reaches the goal, or else the longest. It gives up on one that could not beat `toBeat`. */
async function race(run: Run, goal: number, fewest: number, toBeat = Infinity) {
  let last = { samples: fewest, seconds: 0, accuracy: 0 };
  for (const samples of lengths.filter((length) => length >= fewest)) {
    if (last.accuracy >= goal || (samples * last.seconds) / last.samples > toBeat) break;
    last = { samples, ...(await run(samples)) };
  }
  return last;
}

// A run of four epochs or more does better on warped images.
const samplesWorthAugmenting = 240_000;

const fitOn = (session: Session, network: Partial<MatrixNetOptions>, samples: number) =>
  session.fitMnist(
    network,
    { epochs: Math.ceil(samples / 60_000), augment: samples >= samplesWorthAugmenting },
    Math.min(samples, 60_000),
  );

/** The shortest run whose median of five seeds reaches the goal. */
function raceOfSeeds(session: Session, preset: "fast" | "accurate", goal: number, fewest: number) {
  const run: Run = async (samples) => {
    const runs = [];
    for (let seed = 1; seed <= 5; seed++) runs.push(await fitOn(session, { preset, seed }, samples));
    return {
      seconds: Math.min(...runs.map((each) => each.seconds)),
      accuracy: median(runs.map((each) => each.accuracy)),
    };
  };
  return race(run, goal, fewest);
}

const contests = [
  { preset: "fast", goal: 0.98, fewest: 22_000, entries: quickEntries, patience: 15 },
  { preset: "accurate", goal: 0.99, fewest: 60_000, entries: accurateEntries, patience: 90 },
] as const;

/** Time to an accuracy on MNIST. modenet has a preset and its whole call timed; a peer has its choice of model. */
export async function timeToAccuracy(sessions: Sessions): Promise<void> {
  const session = await sessions.modenet();
  for (const { preset, goal, fewest, entries, patience } of contests) {
    const row = table(
      `Seconds to ${percent(goal)}`,
      "Library",
      "Model",
      "Samples",
      "Seconds",
      "Accuracy",
      "modenet's lead",
    );
    const ours = await raceOfSeeds(session, preset, goal, fewest);
    row("modenet", preset, ours.samples, ours.seconds, percent(ours.accuracy, 2), "");
    let toBeat: number = patience;
    // The fastest comes first, so that the others can give up early.
    for (const [label, peer, name] of (await sessions.peers("tfjs", "jax")).reverse()) {
      for (const [model, entry] of entries) {
        // Its wasm backend has no gradient for a convolution's filters.
        if (name === "tfjs" && entry.model.windows) continue;
        const run: Run = (samples) => peer.peerOnMnist({ ...entry, samples });
        // A short run shows whether even the fewest samples would take too long.
        const pace = (await run(2048)).seconds / 2048;
        const { samples, seconds, accuracy } =
          pace * fewest > toBeat
            ? { samples: 0, seconds: pace * fewest, accuracy: 0 }
            : await race(run, goal, fewest, toBeat);
        if (accuracy >= goal) toBeat = Math.min(toBeat, seconds);
        row(
          label,
          model,
          samples,
          seconds,
          percent(accuracy, 2),
          (accuracy >= goal ? "" : "over ") + times(seconds / ours.seconds),
        );
      }
    }
  }
}

/** The same times, against another build of modenet, whose clone is in `folder`. */
export async function againstRelease(sessions: Sessions, folder?: string): Promise<void> {
  if (!folder) throw new Error("Give a built clone of the other release as --data FOLDER.");
  cpSync(path.join(folder, "dist"), "build/bench/release", { recursive: true });
  const [ours, theirs] = [await sessions.modenet(), await sessions.open("page")];
  await theirs.startRelease("/build/bench/release/web.js");
  const row = table(
    "Against another release",
    "Preset",
    "Goal",
    "Samples",
    "Accuracy",
    "Seconds",
    "Its samples",
    "Its accuracy",
    "Its seconds",
    "Lead",
  );
  for (const { preset, goal, fewest } of contests) {
    const now = await raceOfSeeds(ours, preset, goal, fewest);
    const then = await raceOfSeeds(theirs, preset, goal, 2 * fewest);
    const { mine, other } = await sideBySide(3, {
      mine: async () => 1 / (await fitOn(ours, { preset }, now.samples)).seconds,
      other: async () => 1 / (await fitOn(theirs, { preset }, then.samples)).seconds,
    });
    row(
      preset,
      percent(goal),
      now.samples,
      percent(now.accuracy, 2),
      1 / mine,
      then.samples,
      percent(then.accuracy, 2),
      1 / other,
      times(mine / other),
    );
  }
}
