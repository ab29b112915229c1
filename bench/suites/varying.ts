import { type Rows, unitsFor } from "../../examples/support/baselines.js";
import { figure, table, times } from "../report.js";
import type { Sessions } from "../sessions.js";
import { centres, dampedSine, measure, systems } from "../systems.js";
import { median } from "../timing.js";

const inPercent = (share: number) => `${figure(100 * share)}%`;

/** Each figure's median over five seeds. */
async function overSeeds<Result extends Record<string, number>>(
  run: (seed: number) => Promise<Result>,
): Promise<Result> {
  const results: Result[] = [];
  for (let seed = 1; seed <= 5; seed++) results.push(await run(seed));
  return Object.fromEntries(
    Object.keys(results[0] as Result).map((key) => [key, median(results.map((result) => result[key] as number))]),
  ) as Result;
}

export async function varying(sessions: Sessions): Promise<void> {
  const session = await sessions.modenet();
  const row = table(
    "Simulated systems: error at cell centres",
    "System",
    "Varying model",
    "Linear table",
    "Cubic table",
    "One MLP",
    "Numbers",
    "Table's",
    "Seconds",
  );
  for (const [index, { name }] of systems.entries()) {
    const { error, linear, cubic, mlp, size, tableSize, seconds } = await overSeeds((seed) =>
      session.fitSystem(index, seed),
    );
    row(name, ...[error, linear, cubic, mlp].map(inPercent), String(size), String(tableSize), seconds);
  }

  const other = table("Other figures", "", "Value");
  const printed = await overSeeds((seed) => session.fitSystem(0, seed, "independent"));
  other(
    "The paper's procedure on the damped sine: at grid points, at cell centres",
    `${inPercent(printed.errorOnGrid)}, ${inPercent(printed.error)}`,
  );
  const plant = await overSeeds((seed) => session.fitDuffing(seed));
  other(
    "Duffing oscillator, free run off the grid with new inputs",
    `${inPercent(plant.error)}, fitted in ${figure(plant.seconds)} s`,
  );
  other("predict, one row with a new p", `${figure(await session.predictionMicroseconds())} µs`);

  for (const count of [10_000, 100_000, 1_000_000]) {
    const { seconds, longestMs, error } = await session.fitManyRows(count);
    other(
      `${figure(count)} noisy rows: the fit, its longest slice, its error`,
      `${figure(seconds)} s, ${figure(longestMs)} ms, ${inPercent(error)}`,
    );
  }

  const reduced = table(
    "Reducing the damped sine's model",
    "Ranks by layer",
    "Numbers",
    "Weight error",
    "Output error",
    "After refinement",
  );
  for (const {
    ranks,
    parameterCount,
    weightError,
    outputError,
    refinedOutputError = 0,
  } of await session.reductionReport()) {
    reduced(
      ranks.map((layer) => layer.join("×")).join(", "),
      String(parameterCount),
      ...[weightError, outputError, refinedOutputError].map((error) => inPercent(Number(error.toFixed(8)))),
    );
  }
}

/** The time that a peer needs to bring one MLP of equal size to the varying model's error on the damped sine. */
export async function varyingRace(sessions: Sessions): Promise<void> {
  const session = await sessions.modenet();
  const ours = await overSeeds((seed) => session.fitSystem(0, seed));
  const [data, between] = [measure(dampedSine, dampedSine.grid), measure(dampedSine, centres(dampedSine.grid))];
  const outputs = between.outputs.flat();
  const spread = Math.sqrt(
    outputs.reduce((sum, y) => sum + y * y, 0) / outputs.length -
      (outputs.reduce((a, b) => a + b) / outputs.length) ** 2,
  );
  const standardised = ({ parameters, inputs, outputs: ys }: Rows) => ({
    x: parameters.flatMap(([frequency = 0, decay = 0], i) => [
      2 * (frequency - 1.75),
      2 * (decay - 0.75),
      1.7 * (inputs[i]?.[0] as number),
    ]),
    y: ys.flat().map((y) => y / spread),
  });
  const row = table("Fitting the damped sine", "Library", "Seconds", "Error reached", "modenet's lead");
  row("modenet", ours.seconds, inPercent(ours.error), "");
  const units = unitsFor(ours.size, 4);
  for (const [name, peer] of await sessions.peers("tfjs", "jax")) {
    const { seconds, error } = await peer.peerRegression(
      standardised(data),
      standardised(between),
      [units, units],
      ours.error,
      60,
    );
    row(name, seconds, inPercent(error), (error > ours.error ? "over " : "") + times(seconds / ours.seconds));
  }
}
