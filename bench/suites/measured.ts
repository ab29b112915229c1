import { execFileSync } from "node:child_process";
import path from "node:path";
import { init } from "modenet";
import type { Rows } from "../../examples/support/baselines.js";
import { relativeError } from "../../examples/support/scores.js";
import { condaEnvironment } from "../../scripts/conda.js";
import { stop } from "../../scripts/process.js";
import { type Case, measuredCases } from "../measured-cases.js";
import { figure, percent, table, times } from "../report.js";
import type { Session, Sessions } from "../sessions.js";
import { median } from "../timing.js";

interface Run {
  predicted: number[][];
  seconds: number;
  predictionSeconds: number;
}

const mean = (values: number[]) => values.reduce((a, b) => a + b) / values.length;

function fitProcess(python: string, training: Rows, held: Rows): Run {
  const placesOf = ({ parameters, inputs }: Rows) => parameters.map((p, i) => [...p, ...(inputs[i] as number[])]);
  const input = JSON.stringify({ x: placesOf(training), y: training.outputs, asked: placesOf(held) });
  return JSON.parse(execFileSync(python, ["-W", "ignore", "bench/gaussian_process.py"], { input, encoding: "utf8" }));
}

/** Of one run for each of a case's splits. */
function summaryOf(runs: Run[], { splits, score }: Case) {
  const predicted = runs.flatMap((run) => run.predicted);
  const actual = splits.flatMap(({ held }) => held.outputs);
  return {
    error: score(predicted, actual),
    relativeError: relativeError(predicted, actual),
    seconds: mean(runs.map((run) => run.seconds)),
    predictionSeconds: mean(runs.map((run) => run.predictionSeconds)),
  };
}

async function fitModels(session: Session, each: Case, seed: number) {
  const runs = [];
  for (const { training, held } of each.splits) runs.push(await session.fitMeasured(training, held, seed));
  return {
    ...summaryOf(runs, each),
    estimate: Math.sqrt(mean(runs.map((run) => run.heldOutError ** 2))),
    coverage: mean(runs.flatMap((run) => run.covered)),
  };
}

/** Held-out errors on measured tables, beside scikit-learn's Gaussian process. */
export async function measured(sessions: Sessions, folder?: string): Promise<void> {
  if (folder === undefined)
    return stop("This suite needs --data, the folder of the tables that docs/benchmarks.md lists.");
  const python = path.join(condaEnvironment("scikit-learn", ["scikit-learn"]), "bin", "python");
  await init({ threads: 1 });
  const session = await sessions.modenet();
  const row = table(
    "Measured tables: the worst of three seeds",
    "Held out",
    "Rows fitted",
    "Error",
    "The process's",
    "Ratio",
    "Estimate over truth",
    "Coverage",
    "Seconds",
    "Lead in fitting",
    "Lead in one prediction",
  );
  for (const each of await measuredCases(folder)) {
    const theirs = summaryOf(
      each.splits.map(({ training, held }) => fitProcess(python, training, held)),
      each,
    );
    const seeds = [];
    for (const seed of [1, 2, 3]) seeds.push(await fitModels(session, each, seed));
    const worst = seeds.reduce((a, b) => (a.error > b.error ? a : b));
    const seconds = median(seeds.map((run) => run.seconds));
    row(
      each.name,
      mean(each.splits.map(({ training }) => training.inputs.length)),
      worst.error,
      theirs.error,
      (worst.error / theirs.error).toFixed(2),
      figure(worst.estimate / worst.relativeError),
      percent(worst.coverage),
      seconds,
      times(theirs.seconds / seconds),
      times(theirs.predictionSeconds / median(seeds.map((run) => run.predictionSeconds))),
    );
  }
}
