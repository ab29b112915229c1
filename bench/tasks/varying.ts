import { VaryingModel, type VaryingOptions } from "modenet";
import { lookupTable, type Rows, singleMlp, toRows } from "../../examples/support/baselines.js";
import { relativeError } from "../../examples/support/scores.js";
import { noise } from "../networks.js";
import { centres, dampedSine, duffing, evenly, measure, pointsOf, type System, systems } from "../systems.js";
import { callsPerSecond } from "../timing.js";

/** Errors are at the centres of the grid's cells. */
export async function fitSystem(index: number, seed: number, method: "joint" | "independent" = "joint") {
  const system = systems[index] as System;
  const [data, between] = [measure(system, system.grid), measure(system, centres(system.grid))];
  const started = performance.now();
  const model = await VaryingModel.fit(data, { seed, method });
  const seconds = (performance.now() - started) / 1000;
  const size = model.parameterCount;
  const errorOf = (predict: (rows: typeof data) => number[][]) => relativeError(predict(between), between.outputs);
  return {
    seconds,
    size,
    tableSize: data.outputs.length,
    error: model.evaluate(between).relativeError,
    errorOnGrid: model.evaluate(data).relativeError,
    linear: errorOf(lookupTable(data, "linear")),
    cubic: errorOf(lookupTable(data, "cubic")),
    mlp: method === "joint" ? errorOf(await singleMlp(data, size, seed)) : 0,
  };
}

export async function fitDuffing(seed: number) {
  const grid = [evenly(0.5, 2, 5), evenly(0.15, 0.6, 4)];
  const started = performance.now();
  const plant = await VaryingModel.fitDynamic(
    pointsOf(grid).map((p, i) => duffing(p, i + 1, 1.5)),
    { seed },
  );
  const seconds = (performance.now() - started) / 1000;
  return {
    seconds,
    size: plant.parameterCount,
    error: plant.evaluate(pointsOf(centres(grid)).map((p, i) => duffing(p, 100 + i, 1.2))).relativeError,
  };
}

export async function timeFit(options: VaryingOptions): Promise<{ seconds: number; error: number }> {
  const data = measure(dampedSine, dampedSine.grid);
  const started = performance.now();
  const model = await VaryingModel.fit(data, options);
  return { seconds: (performance.now() - started) / 1000, error: model.evaluate(data).relativeError };
}

/** For one row, with new parameters on every call. */
export async function predictionMicroseconds(): Promise<number> {
  const model = await VaryingModel.fit(measure(dampedSine, dampedSine.grid));
  let k = 0;
  return 1e6 / (await callsPerSecond(() => model.predict([1 + (k++ % 1000) / 700, 0.5], [0.3]), 0.5));
}

export async function reductionReport() {
  const data = measure(dampedSine, dampedSine.grid);
  const model = await VaryingModel.fit(data);
  return model.reductionReport(data, { ranks: [[1, 1], [2, 2], [3, 2], [3, 3], model.ranks], refine: true });
}

/** With default options. Held-out parameters may lie outside the others' ranges, and are clamped. */
export async function fitMeasured(training: Rows, held: Rows, seed: number) {
  const started = performance.now();
  const model = await VaryingModel.fit(training, { seed });
  const seconds = (performance.now() - started) / 1000;
  const { lower, upper } = model.interval(held.parameters, held.inputs, { clamp: true });
  // Each call has other parameters than the last.
  const points = [0, -1].map((end) => model.grid.map((knots) => knots.at(end) as number));
  const [inputs = []] = training.inputs;
  let k = 0;
  return {
    seconds,
    predicted: toRows(model.predict(held.parameters, held.inputs, { clamp: true })),
    predictionSeconds: 1 / (await callsPerSecond(() => model.predict(points[k++ % 2] as number[], inputs), 0.1)),
    heldOutError: model.report.heldOutError,
    covered: held.outputs
      .flat()
      .map((y, i) => Number(y >= (lower.data[i] as number) && y <= (upper.data[i] as number))),
  };
}

/** The damped sine with 7% of noise, at random inputs on its grid. `longestMs` is that of the call or of any slice. */
export async function fitManyRows(count: number) {
  const points = pointsOf(dampedSine.grid);
  const random = noise(2 * count);
  const parameters = { shape: [count, 2], data: new Float64Array(2 * count) };
  const inputs = Float64Array.from({ length: count }, (_, i) => 2 * (random[i] as number) - 1);
  const outputs = inputs.map((x, i) => {
    const point = points[i % points.length] as number[];
    parameters.data.set(point, 2 * i);
    return dampedSine.respond(point, x) + 0.1 * ((random[count + i] as number) - 0.5);
  });
  const started = performance.now();
  let [last, longestMs] = [started, 0];
  const onProgress = () => {
    longestMs = Math.max(longestMs, performance.now() - last);
    last = performance.now();
  };
  const model = await VaryingModel.fit({ parameters, inputs, outputs }, { onProgress });
  onProgress();
  const error = model.evaluate(measure(dampedSine, centres(dampedSine.grid))).relativeError;
  return { seconds: (last - started) / 1000, longestMs, error };
}
