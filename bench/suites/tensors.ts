import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { init } from "modenet";
import { writeNpy } from "modenet/io";
import { condaEnvironment } from "../../scripts/conda.js";
import { table, times } from "../report.js";
import type { Sessions } from "../sessions.js";
import { type TensorKind, testTensor, withHoles } from "../tasks/tensors.js";

const sizes: [shape: number[], rank: number][] = [
  [[9, 7, 12, 13], 4],
  [[40, 40, 40], 8],
  [[128, 128, 128], 16],
  [[256, 256, 256], 16],
  [[1200, 45, 36], 16],
  [[45, 1200, 36], 16],
  [[45, 36, 1200], 16],
  [[700, 900, 3], 16],
  [[1500, 1500], 16],
];

const maskedSizes: typeof sizes = [
  [[20, 15, 12, 8], 4],
  [[60, 60, 60], 8],
  [[600, 45, 36], 8],
];

const file = "build/bench/tensor.npy";

function tensorly(rank: number, svd: string, ...masked: (string | number)[]): { seconds: number; error: number } {
  const python = path.join(condaEnvironment("tensorly", ["tensorly"]), "bin", "python");
  const args = ["-W", "ignore", "bench/tensorly_times.py", file, rank, svd, ...masked].map(String);
  return JSON.parse(execFileSync(python, args, { encoding: "utf8" }));
}

/** Each library's shortest run whose error at the holes is within 2% of the lowest that either reaches. */
export async function masked(sessions: Sessions): Promise<void> {
  await init({ threads: 1 });
  const session = await sessions.modenet();
  const row = table(
    "hosvd with 30% missing",
    "Shape, rank",
    "ms",
    "Error",
    "TensorLy's ms",
    "Its error",
    "Lead",
    "ms by default",
  );
  const [holed, sweeps] = ["build/bench/holed.npy", [3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30]];
  for (const [shape, rank] of maskedSizes) {
    const x = testTensor(shape, rank, "low rank and 1% noise");
    writeFileSync(file, writeNpy(x));
    writeFileSync(holed, writeNpy(withHoles(x)));
    const usual = await session.timeMaskedHosvd(shape, rank);
    const goal = 1.02 * Math.min(usual.error, tensorly(rank, "truncated_svd", holed, 30).error);
    const shortest = async (run: (sweeps: number) => Promise<typeof usual> | typeof usual) => {
      for (const count of sweeps) {
        const result = await run(count);
        if (result.error <= goal) return result;
      }
      return { seconds: Infinity, error: Number.NaN };
    };
    const ours = await shortest((count) => session.timeMaskedHosvd(shape, rank, count));
    const theirs = await shortest((count) => tensorly(rank, "truncated_svd", holed, count));
    row(
      `${shape.join("×")}, ${rank}`,
      1000 * ours.seconds,
      ours.error,
      1000 * theirs.seconds,
      theirs.error,
      times(theirs.seconds / ours.seconds),
      1000 * usual.seconds,
    );
  }
}

/** Truncated HOSVD in wasm, beside TensorLy on native BLAS. */
export async function tensors(sessions: Sessions): Promise<void> {
  await init({ threads: 1 });
  const session = await sessions.modenet();
  const row = table(
    "hosvd",
    "Shape, rank",
    "Data",
    "ms",
    "Against TensorLy's randomized SVD",
    "Error",
    "TensorLy's error",
  );
  for (const [shape, rank] of sizes) {
    for (const kind of ["noise", "low rank and 1% noise", "low rank"] satisfies TensorKind[]) {
      writeFileSync(file, writeNpy(testTensor(shape, rank, kind)));
      const ours = await session.timeHosvd(shape, rank, kind);
      const theirs = tensorly(rank, "randomized_svd");
      row(
        `${shape.join("×")}, ${rank}`,
        kind,
        1000 * ours.seconds,
        times(theirs.seconds / ours.seconds),
        ours.error.toPrecision(5),
        theirs.error.toPrecision(5),
      );
    }
  }
}
