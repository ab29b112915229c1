import { init } from "modenet";
import { stop } from "../../scripts/process.js";
import { dynamicCases } from "../dynamic-cases.js";
import { table } from "../report.js";
import type { Sessions } from "../sessions.js";
import { median } from "../timing.js";

/** The errors of free runs on public benchmarks of system identification. */
export async function dynamic(sessions: Sessions, folder?: string): Promise<void> {
  if (folder === undefined)
    return stop("This suite needs --data, the folder of the records that docs/benchmarks.md lists.");
  await init({ threads: 1 });
  const session = await sessions.modenet();
  const row = table("Free runs on test records: five seeds", "System", "Median", "Worst", "Linear model", "Seconds");
  for (const { name, training, scores, given } of await dynamicCases(folder)) {
    const tests = scores.map((score) => score.tests);
    const fits = [];
    for (const seed of [1, 2, 3, 4, 5]) fits.push(await session.identify(training, tests, given, seed));
    const linear = await session.identify(training, tests, given, 1, true);
    for (const [k, score] of scores.entries()) {
      const errorOf = ({ errors }: typeof linear) =>
        (score.factor * (errors[k] as number[]).reduce((a, b) => a + b)) / score.tests.length;
      const errors = fits.map(errorOf);
      const seconds = median(fits.map((fit) => fit.seconds));
      row(`${name}, ${score.name}`, median(errors), Math.max(...errors), errorOf(linear), seconds);
    }
  }
}
