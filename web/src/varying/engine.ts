import { init, VaryingModel } from "modenet";
import { readCsv, type Table } from "modenet/io";
import { toOnnx } from "modenet/onnx";
import { guessRoles, measuredStudy, type Role } from "./measured.js";
import { simulatedStudy } from "./simulated.js";
import { combinations, evenly, type Rows, type Study, toRows } from "./study.js";

export type Method = "joint" | "independent";

const mapSize = 25;

let table: Table | undefined;
let fitting: AbortController | undefined;
let state: {
  study: Study;
  method: Method;
  full: VaryingModel;
  shown: VaryingModel;
  spreads: number[];
  map: { p: number[]; rows: Rows }[];
};

export async function openCsv(file: File): Promise<{ columns: string[]; roles: Role[] }> {
  table = await readCsv(file);
  return { columns: table.columns, roles: guessRoles(table) };
}

export function stop(): void {
  fitting?.abort();
}

const highestRanks = ({ grid, ranks }: VaryingModel) =>
  grid.map((_, axis) => Math.max(...ranks.map((layer) => layer[axis] ?? 1)));

function spreadsOf({ outputs }: Rows): number[] {
  return (outputs[0] ?? []).map((_, j) => {
    const mean = (of: (value: number) => number) =>
      outputs.reduce((sum, row) => sum + of(row[j] as number), 0) / outputs.length;
    const centre = mean((value) => value);
    return Math.sqrt(mean((value) => (value - centre) ** 2)) || 1;
  });
}

/** Gives nothing if it was stopped, or overtaken by another fit. */
export async function fit(
  source: "battery" | "oscillator" | Role[],
  method: Method,
  onProgress: (fraction: number) => void,
) {
  stop();
  fitting = new AbortController();
  const { signal } = fitting;
  await init();
  const study = typeof source === "string" ? simulatedStudy(source) : measuredStudy(table as Table, source);
  const started = performance.now();
  let full: VaryingModel;
  try {
    full = await VaryingModel.fit(study.data, {
      method,
      names: study.parameterNames,
      signal,
      onProgress: ({ fraction }) => onProgress(fraction),
    });
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  }
  const seconds = (performance.now() - started) / 1000;
  const grid = full.grid.map((knots) => [...knots]);
  // The map spans the first two parameters, from its top left. Any others stay at their middle.
  const across = (knots: number[]) => evenly(knots[0] as number, knots.at(-1) as number, mapSize);
  const middle = grid.slice(2).map((knots) => knots[knots.length >> 1] as number);
  const points = combinations([grid[1] ? across(grid[1]).reverse() : [0], across(grid[0] ?? [])]).map(
    ([y = 0, x = 0]) => [x, y, ...middle].slice(0, grid.length),
  );
  state = {
    study,
    method,
    full,
    shown: full,
    spreads: spreadsOf(study.data),
    map: points.map((p) => ({ p, rows: study.near(p) })),
  };
  const measuredAt = [...new Map(study.data.parameters.map((p) => [p.slice(0, 2).join(), p])).values()].slice(0, 2000);
  const { parameterNames, views, isSimulated } = study;
  return {
    parameterNames,
    views,
    isSimulated,
    grid,
    measuredAt,
    seconds,
    ranks: highestRanks(full),
    measured: study.data.outputs.flat().length,
  };
}

/** The paper only truncates. */
function reduced({ full, method }: typeof state, ranks: number[]): Promise<VaryingModel> {
  const capped = full.ranks.map((layer) => layer.map((rank, axis) => Math.min(rank, ranks[axis] ?? rank)));
  return full.reduce({ ranks: capped, refine: method === "joint" });
}

function errorOn(model: VaryingModel, { parameters, inputs, outputs }: Rows): number {
  const { data } = model.predict(parameters, inputs, { clamp: true });
  const width = state.spreads.length;
  const squares = data.reduce(
    (sum, value, i) =>
      sum +
      ((value - (outputs[Math.floor(i / width)]?.[i % width] as number)) / (state.spreads[i % width] as number)) ** 2,
    0,
  );
  return Math.sqrt(squares / data.length);
}

export async function setRanks(ranks: number[], layer: number) {
  const of = state;
  const model = await reduced(of, ranks);
  if (of !== state) return undefined;
  if (state.shown !== state.full) state.shown.dispose();
  state.shown = model;
  return {
    size: model.parameterCount,
    error: errorOn(model, state.study.check),
    map: {
      shape: [state.map.length / mapSize, mapSize],
      data: Float64Array.from(state.map, ({ rows }) => errorOn(model, rows)),
    },
    singularValues: state.full.singularValues[layer] ?? [],
    functions: model.grid.map((knots, axis) => {
      const x = evenly(knots[0] as number, knots.at(-1) as number, 60);
      return { x, rows: toRows(model.weightingFunctions(layer, axis, x)) };
    }),
  };
}

/** The size and error of smaller models, one at a time, until another fit starts. */
export async function explore(onResult: (size: number, error: number) => void): Promise<void> {
  const [of, job] = [state, fitting];
  const choices = combinations(highestRanks(of.full).map((rank) => evenly(1, rank, Math.max(rank, 2)).slice(0, rank)));
  for (const ranks of choices.filter((_, i) => (choices.length - 1 - i) % Math.ceil(choices.length / 30) === 0)) {
    const model = await reduced(of, ranks);
    if (!job?.signal.aborted) onResult(model.parameterCount, errorOn(model, of.study.check));
    model.dispose();
    if (job?.signal.aborted) return;
    await new Promise((resolve) => setTimeout(resolve));
  }
}

export function curves(p: number[], view: number) {
  const { study, shown } = state;
  const rows = study.near(p);
  const outputs = toRows(shown.predict(p, rows.inputs, { clamp: true }));
  return { truth: study.curveOf(rows, view), model: study.curveOf({ ...rows, outputs }, view) };
}

export const save = () => state.shown.save();
export const exportOnnx = () => toOnnx(state.shown);
