import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { condaEnvironment } from "../../scripts/conda.js";
import { percent, table, times } from "../report.js";
import type { Sessions } from "../sessions.js";

function miniRocket(folders: string[]): { seconds: number; accuracy: number }[] {
  const python = path.join(condaEnvironment("aeon", ["aeon"]), "bin", "python");
  const env = { ...process.env, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1" };
  return JSON.parse(
    execFileSync(python, ["-W", "ignore", "bench/minirocket_times.py", ...folders], { encoding: "utf8", env }),
  );
}

/** `Classifier` on the sets in a folder's `series`, beside native MiniRocket; and on a few images of MNIST. */
export async function teaching(sessions: Sessions, data?: string): Promise<void> {
  if (!data) throw new Error("Give the folder that holds series/ as --data FOLDER.");
  const copy = "build/bench/series";
  cpSync(path.join(data, "series"), copy, { recursive: true });
  const folders = readdirSync(copy).map((name) => `${copy}/${name}`);
  const rivals = miniRocket(folders);
  const session = await sessions.modenet();
  const row = table(
    "Series",
    "Set",
    "Accuracy",
    "MiniRocket's",
    "Untaught refused",
    "Taught refused",
    "Fit, ms",
    "Lead",
  );
  const all = [];
  for (const [i, folder] of folders.entries()) {
    const { accuracy, untaught, taught, seconds } = await session.teachSeries(folder);
    const rival = rivals[i] as (typeof rivals)[number];
    const shares = [accuracy, rival.accuracy, untaught, taught];
    all.push(shares);
    row(
      path.basename(folder),
      ...shares.map((share) => percent(share, 1)),
      1000 * seconds,
      times(rival.seconds / seconds),
    );
  }
  const means = all.reduce(
    (sums, shares) => sums.map((sum, k) => sum + (shares[k] as number) / all.length),
    [0, 0, 0, 0],
  );
  row("Mean", ...means.map((share) => percent(share, 1)), "", "");
  for (const folder of folders.filter((each) => existsSync(`${each}/unequal.json`))) {
    const { accuracy, seconds } = await session.teachSeries(`${folder}/unequal.json`);
    row(`${path.basename(folder)}, at its own lengths`, percent(accuracy, 1), "", "", "", 1000 * seconds, "");
  }

  const digits = table("MNIST", "Examples of each digit", "Test accuracy", "Fit, ms");
  for (const [each, draws] of [
    [10, 5],
    [1000, 1],
  ] as const) {
    const { accuracy, seconds } = await session.teachDigits(each, draws);
    digits(each, percent(accuracy, 1), 1000 * seconds);
  }
}

const sizes = [
  ["series", [6, 100], 50],
  ["series", [6, 100], 1000],
  ["series", [6, 100], 10_000],
  ["series", [64, 900], 30],
  ["image", [3, 120, 160], 50],
  ["vector", [1024], 200],
] as const;

export async function teachingSpeeds(sessions: Sessions): Promise<void> {
  const row = table("Classifier", "Samples", "Examples", "Fit, ms", "classify, ms", "Heap, MB");
  for (const [kind, shape, count] of sizes) {
    const { fitMs, classifyMs, heapBytes } = await (await sessions.modenet()).teachingSpeed(kind, [...shape], count);
    row(`${kind} ${shape.join("×")}`, count, fitMs, classifyMs, heapBytes / 1e6);
  }
}
