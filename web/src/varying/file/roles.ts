import { extentOf, mean, rowOf, standardDeviation, times } from "../../shared/numbers.js";

export type Role = "parameter" | "input" | "output" | "time" | "ignore";

/** Whether the rows are separate measurements, or the steps of a system in time. */
export type Kind = "table" | "series";

export interface Layout {
  kind: Kind;
  roles: Role[];
}

const mostParameters = 8;
// A setting's values each come at least so many times, on average. Rounded readings do too, in a long file, so a
// setting also has at most so many times the root of the rows.
const timesRepeated = 3;
const rootsOfRows = 4;
// With more rows than this for each combination of the settings, what is swept is not among them.
const mostReplicates = 6;
// A sweep goes one way in at least this share of its steps, and jumps back for the rest.
const sweepShare = 0.7;
// From row to row, a series moves on average by less than this share of its spread. Unrelated rows move by 1.1 times it.
const smoothShare = 0.7;

/** What a column's values tell of its role. */
function traitsOf(name: string, all: number[], index: number) {
  const values = all.filter(Number.isFinite);
  const steps = values.slice(1).map((value, i) => value - (values[i] as number));
  const share = (test: (step: number) => boolean) => mean(steps.map((step) => Number(test(step))));
  const [rising, falling] = [share((step) => step > 0), share((step) => step < 0)];
  const [low, high] = extentOf(values);
  const distinct = new Set(values).size;
  const jumpsBack = steps.some((step) => (rising > falling ? -step : step) > (high - low) / 2);
  return {
    ...{ name, index, distinct, values: all },
    repeats: distinct <= Math.min(values.length / timesRepeated, rootsOfRows * Math.sqrt(values.length)),
    changes: rising + falling,
    isClock: rising === 1,
    isRowNumber: index === 0 && share((step) => step === 1) === 1,
    isSweep: Math.max(rising, falling) >= sweepShare && jumpsBack,
    isSmooth: mean(steps.map(Math.abs)) < smoothShare * standardDeviation(values),
  };
}
type Column = ReturnType<typeof traitsOf>;

/** How many different rows some columns have, without those that have a gap. */
function combinationsOf(columns: Column[]): number {
  const all = columns.map(({ values }) => values);
  const rows = times(all[0]?.length ?? 0, (row) => rowOf(all, row));
  return new Set(rows.filter((row) => row.every(Number.isFinite)).map(String)).size;
}

/** As a frequency and its logarithm are. */
const isSameQuantity = (a: Column, b: Column) => a.distinct === b.distinct && combinationsOf([a, b]) <= a.distinct;

/** Tables are mostly written with the settings first, which repeat, and then what was measured. */
function tableRoles(all: Column[]): Partial<Record<Role, Column[]>> {
  const columns = all.filter(({ isRowNumber }) => !isRowNumber);
  const firstFree = columns.findIndex(({ repeats }) => !repeats);
  const leading = columns.slice(0, firstFree < 0 ? -1 : firstFree);
  const settings = leading.filter((column, i) => !leading.slice(0, i).some((other) => isSameQuantity(column, other)));
  const free = firstFree < 0 ? columns.slice(-1) : columns.filter(({ repeats }) => !repeats);

  // Scattered points: all but the last column say where.
  if (settings.length === 0)
    return { parameter: columns.slice(0, -2), input: columns.slice(-2, -1), output: columns.slice(-1) };
  const fastest = settings.reduce((best, column) => (column.changes >= best.changes ? column : best));
  const isIdentified = fastest.values.length <= mostReplicates * combinationsOf(settings);
  const isSwept = settings.length > 1 && (isIdentified || free.length < 2);
  return isSwept
    ? { parameter: settings.filter((column) => column !== fastest), input: [fastest], output: free }
    : { parameter: settings, input: free.slice(0, 1), output: free.slice(1) };
}

// "uEst" and "y_1" are such names, and "year" is not.
const inputName = /^(?:[uU]|[iI]n(?:put)?)(?![a-z])/;
const outputName = /^(?:[yY]|[oO]ut(?:put)?)(?![a-z])/;
const timeName = /^(?:t|time)(?![a-z])|^timestamp/i;

/** By control's own names, u and y, if the columns have them. Otherwise the last column answers the others. */
function seriesRoles(all: Column[]): Partial<Record<Role, Column[]>> {
  const clock =
    all.find(({ name, isClock, isSweep }) => timeName.test(name) && (isClock || isSweep)) ??
    all.find(({ isClock }) => isClock);
  const columns = all.filter((column) => column !== clock && !column.isRowNumber);
  const time = clock ? [clock] : [];
  const output = columns.filter(({ name }) => outputName.test(name));
  if (output.length === 0) return { time, input: columns.slice(0, -1), output: columns.slice(-1) };
  const input = columns.filter((column) => !output.includes(column));
  // Pairs such as uFit and yFit, beside uTest and yTest, are separate experiments.
  const experiment = output[0]?.name.replace(outputName, "") ?? "";
  const partner = input.find(({ name }) => inputName.test(name) && name.replace(inputName, "") === experiment);
  const isPaired = partner && output.length > 1 && /[a-z]{3}/i.test(experiment);
  return isPaired ? { time, input: [partner], output: output.slice(0, 1) } : { time, input, output };
}

/** A first guess at the kind of file, and at the columns' roles in either kind. A column of text has no values. */
export function guessLayouts(names: string[], values: (number[] | undefined)[]) {
  const columns = names
    .map((name, index) => traitsOf(name, values[index] ?? [], index))
    .filter(({ distinct }) => distinct > 1);
  function layoutOf(kind: Kind, chosen: Partial<Record<Role, Column[]>>): Layout {
    const roles = names.map((): Role => "ignore");
    for (const [role, members] of Object.entries(chosen))
      for (const [i, { index }] of members.entries())
        roles[index] = role === "parameter" && i >= mostParameters ? "input" : (role as Role);
    return { kind, roles };
  }
  const [table, series] = [tableRoles(columns), seriesRoles(columns)];
  const canBeTable = Boolean(table.parameter?.length && table.output?.length);
  const hasSweep = columns.slice(0, -1).some(({ isSweep }) => isSweep);
  const isSeries = !(canBeTable && hasSweep) && series.output?.every(({ isSmooth }) => isSmooth);
  const layouts = { table: layoutOf("table", table), series: layoutOf("series", series) };
  return { layouts, kind: (isSeries ? "series" : "table") as Kind };
}

const needed: Record<Kind, Role[]> = { table: ["parameter", "input", "output"], series: ["output"] };

/** What a layout still lacks, as a request to the visitor. */
export function lackOf({ kind, roles }: Layout): string | undefined {
  const missing = needed[kind].find((role) => !roles.includes(role));
  if (missing) return `Choose at least one column as ${missing === "parameter" ? "a" : "an"} ${missing}`;
  return roles.filter((role) => role === "time").length > 1 ? "Choose only one column as the time" : undefined;
}
