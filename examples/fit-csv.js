// Fits a parameter-varying model to a CSV file, and scores it on held-out rows beside lookup tables and one MLP:
//
//   node examples/fit-csv.js cell.csv --parameters temp,charge --inputs log_f --outputs re,im --hold-out temp=0 --complex
//
// --complex takes the two outputs as one complex number, fits its log modulus and phase, and scores |Ẑ − Z| / |Z|.
// Otherwise the score is each output's RMS error over its standard deviation.
import { readFile } from "node:fs/promises";
import { parseArgs } from "node:util";
import { init, VaryingModel } from "modenet";
import { readCsv } from "modenet/io";
import { lookupTable, singleMlp, toRows } from "./support/baselines.js";
import { complexError, relativeError, toPolar } from "./support/scores.js";

const text = /** @type {const} */ ({ type: "string", default: "" });
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    parameters: text,
    inputs: text,
    outputs: text,
    "hold-out": text,
    complex: { type: "boolean" },
    seeds: { ...text, default: "5" },
  },
});
const [heldColumn, heldValues] = options["hold-out"].split("=");
if (!positionals[0] || !options.parameters || !options.inputs || !options.outputs || !heldColumn || !heldValues) {
  console.error("fit-csv.js FILE --parameters A,B --inputs C --outputs D,E --hold-out A=1,2 [--complex] [--seeds 5]");
  process.exit(1);
}

await init();
const table = await readCsv(await readFile(positionals[0]));
const isHeld = Array.from(table.select([heldColumn]).data, (value) =>
  heldValues.split(",").map(Number).includes(value),
);
const [training, held] = /** @type {[Rows, Rows]} */ (
  [false, true].map((wanted) => {
    const rowsOf = (/** @type {string} */ names) =>
      toRows(table.select(names.split(","))).filter((_, i) => isHeld[i] === wanted);
    const outputs = rowsOf(options.outputs);
    return {
      parameters: rowsOf(options.parameters),
      inputs: rowsOf(options.inputs),
      outputs: options.complex ? outputs.map(toPolar) : outputs,
    };
  })
);
/** @typedef {import("./support/baselines.js").Rows} Rows */

const score = (/** @type {number[][]} */ predicted) =>
  (options.complex ? complexError : relativeError)(predicted, held.outputs);
/** @type {Record<string, { error: number, size: number }[]>} */
const runs = { "varying model": [], "one MLP": [] };
for (let seed = 1; seed <= Number(options.seeds); seed++) {
  const model = await VaryingModel.fit(training, { seed, names: options.parameters.split(",") });
  const size = model.parameterCount;
  runs["varying model"]?.push({
    size,
    error: score(toRows(model.predict(held.parameters, held.inputs, { clamp: true }))),
  });
  runs["one MLP"]?.push({ size, error: score((await singleMlp(training, size, seed))(held)) });
}
for (const kind of /** @type {const} */ (["linear", "cubic"])) {
  runs[`${kind} table`] = [{ size: training.outputs.flat().length, error: score(lookupTable(training, kind)(held)) }];
}
for (const [name, results] of Object.entries(runs)) {
  const { error = Number.NaN, size } = results.sort((a, b) => a.error - b.error)[results.length >> 1] ?? {};
  console.log(`${name.padEnd(14)} ${(100 * error).toFixed(2).padStart(6)}% error  ${size} numbers`);
}
