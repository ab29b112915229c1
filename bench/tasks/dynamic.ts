import { VaryingModel } from "modenet";

/** A time record with one output. */
export interface Trace {
  parameters?: number[][];
  inputs: number[][];
  outputs: number[];
}

/** With default options, or as a linear model. Gives the RMS errors of free runs, in the tests' own nesting. */
export async function identify(training: Trace[], tests: Trace[][], given: number, seed: number, linear = false) {
  const started = performance.now();
  const plant = await VaryingModel.fitDynamic(training, { seed, ...(linear && { hidden: 0 }) });
  const seconds = (performance.now() - started) / 1000;
  const errors = tests.map((group) => group.map((test) => plant.evaluate(test, { given, clamp: true }).rmse));
  plant.dispose();
  return { seconds, errors };
}
