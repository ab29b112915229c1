import { readFile } from "node:fs/promises";
import path from "node:path";
import { readCsv } from "modenet/io";
import { type Rows, toRows } from "../examples/support/baselines.js";
import { complexError, relativeError, toPolar } from "../examples/support/scores.js";
import { noise } from "./networks.js";

type Score = (predicted: number[][], actual: number[][]) => number;

/** A measured table, and the ways in which it is split. Its score is taken over all their held-out rows together. */
export interface Case {
  name: string;
  splits: { training: Rows; held: Rows }[];
  score: Score;
}

const rowsOfHull = 14;

const inPercent =
  (score: Score): Score =>
  (predicted, actual) =>
    100 * score(predicted, actual);

const rmsError: Score = (predicted, actual) =>
  Math.hypot(...actual.map(([value = 0], i) => value - (predicted[i]?.[0] as number))) / Math.sqrt(actual.length);

async function readRows(file: string, ...roles: [string[], string[], string[]]): Promise<Rows> {
  const table = await readCsv(await readFile(file));
  const [parameters = [], inputs = [], outputs = []] = roles.map((names) => toRows(table.select(names)));
  return { parameters, inputs, outputs };
}

function split(rows: Rows, isHeld: (point: number[], index: number) => boolean) {
  const part = (wanted: boolean): Rows => {
    const pick = (values: number[][]) => values.filter((_, i) => isHeld(rows.parameters[i] as number[], i) === wanted);
    return { parameters: pick(rows.parameters), inputs: pick(rows.inputs), outputs: pick(rows.outputs) };
  };
  return { training: part(false), held: part(true) };
}

/** So many of the numbers below `total`, at random. */
function drawn(count: number, total: number, seed: number): Set<number> {
  const keys = noise(total, seed);
  return new Set([...keys.keys()].sort((a, b) => (keys[a] as number) - (keys[b] as number)).slice(0, count));
}

async function yachtCases(folder: string): Promise<Case[]> {
  const hull = ["buoyancy_position", "prismatic", "length_displacement", "beam_draught", "length_beam"];
  const rows = await readRows(path.join(folder, "yacht.csv"), hull, ["froude"], ["resistance"]);
  const splits = [0, 1, 2, 3, 4].map((fold) => split(rows, (_, i) => Math.floor(i / rowsOfHull) % 5 === fold));
  return [{ name: "Yacht: a fifth of the hulls, in turn", splits, score: rmsError }];
}

async function batteryCases(folder: string): Promise<Case[]> {
  const read = (input: string) =>
    readRows(path.join(folder, "battery_eis.csv"), ["temp_c", "soc_pct"], [input], ["z_real_mohm", "z_imag_mohm"]);
  const inTurn = (rows: Rows) => [-10, 0, 10].map((held) => split(rows, ([celsius]) => celsius === held));
  const logarithmic = await read("log10_freq");
  return [
    {
      name: "Battery in Hz and mΩ: −10, 0 and 10 °C in turn",
      splits: inTurn(await read("freq_hz")),
      score: inPercent((predicted, actual) => complexError(predicted.map(toPolar), actual.map(toPolar))),
    },
    {
      name: "The same as log frequency, log modulus and phase",
      splits: inTurn({ ...logarithmic, outputs: logarithmic.outputs.map(toPolar) }),
      score: inPercent(complexError),
    },
  ];
}

async function aircraftCases(folder: string): Promise<Case[]> {
  const file = path.join(folder, "f16_longitudinal.csv");
  const rows = await readRows(file, ["elevator_deg", "beta_deg"], ["alpha_deg"], ["Cx", "Cz", "Cm"]);
  const sideslips = split(rows, ([, beta = 0]) => [-20, -8, -2, 4, 10, 25].includes(beta));
  const spoilt = drawn(2, sideslips.training.outputs.length, 1);
  const outputs = sideslips.training.outputs.map((row, i) =>
    row.map((y, j) => (spoilt.has(i) && j === 1 ? 10 * y : y)),
  );
  const cells = [...new Set(rows.parameters.map(String))];
  const missing = drawn(38, cells.length, 2);
  const fewRows = (count: number) =>
    [3, 4, 5].map((seed) => drawn(count, rows.inputs.length, seed)).map((kept) => split(rows, (_, i) => !kept.has(i)));
  const splitsByName = {
    "F-16: six sideslips": [sideslips],
    "The same with two outliers": [{ ...sideslips, training: { ...sideslips.training, outputs } }],
    "F-16: elevator −10, 0 and 10 in turn": [-10, 0, 10].map((held) => split(rows, ([elevator]) => elevator === held)),
    "F-16: 38 of 95 cells": [split(rows, (point) => missing.has(cells.indexOf(String(point))))],
    ...Object.fromEntries([50, 100, 200].map((count) => [`F-16: all but ${count} rows, three draws`, fewRows(count)])),
  };
  return Object.entries(splitsByName).map(([name, splits]) => ({ name, splits, score: inPercent(relativeError) }));
}

/** From the three files in a folder that docs/benchmarks.md describes. */
export async function measuredCases(folder: string): Promise<Case[]> {
  return [...(await yachtCases(folder)), ...(await batteryCases(folder)), ...(await aircraftCases(folder))];
}
