import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { init } from "modenet";
import { writeNpy } from "modenet/io";
import { condaEnvironment } from "../../scripts/conda.js";
import { table, times } from "../report.js";
import type { Sessions } from "../sessions.js";
import { type TensorKind, testTensor } from "../tasks/tensors.js";

const sizes: [shape: number[], rank: number][] = [
  [[9, 7, 12, 13], 4],
  [[40, 40, 40], 8],
  [[128, 128, 128], 16],
  [[256, 256, 256], 16],
  [[1000, 40, 50], 16],
];

/** Truncated HOSVD in wasm, beside TensorLy on native BLAS. */
export async function tensors(sessions: Sessions): Promise<void> {
  const python = path.join(condaEnvironment("tensorly", ["tensorly"]), "bin", "python");
  const file = "build/bench/tensor.npy";
  const tensorly = (rank: number, svd: string): { seconds: number; error: number } =>
    JSON.parse(
      execFileSync(python, ["-W", "ignore", "bench/tensorly_times.py", file, String(rank), svd], { encoding: "utf8" }),
    );
  await init({ threads: 1 });
  const session = await sessions.modenet();
  const row = table(
    "hosvd",
    "Shape, rank",
    "Data",
    "ms",
    "Against TensorLy",
    "Against its randomized SVD",
    "Error",
    "TensorLy's errors",
  );
  for (const [shape, rank] of sizes) {
    for (const kind of ["noise", "low rank and 1% noise", "low rank"] satisfies TensorKind[]) {
      writeFileSync(file, writeNpy(testTensor(shape, rank, kind)));
      const ours = await session.timeHosvd(shape, rank, kind);
      const theirs = [tensorly(rank, "randomized_svd"), tensorly(rank, "truncated_svd")].reverse();
      const errors = theirs.map(({ error }) => error.toPrecision(3)).join(", ");
      row(
        `${shape.join("×")}, ${rank}`,
        kind,
        1000 * ours.seconds,
        ...theirs.map(({ seconds }) => times(seconds / ours.seconds)),
        ours.error.toPrecision(3),
        errors,
      );
    }
  }
}
