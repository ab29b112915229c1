import { rowOf, times } from "../../shared/numbers.js";
import { type Column, traitsOf } from "./traits.js";

export type Role = "parameter" | "input" | "output" | "time" | "ignore";

/** Whether the rows are separate measurements, or the steps of a system in time. */
export type Kind = "table" | "series";

export interface Layout {
  kind: Kind;
  roles: Role[];
}

const mostParameters = 8;
// With more rows than this for each combination of the settings, what is swept is not among them.
const mostReplicates = 6;
const runName = /^(?:run|record|experiment|trial|test|id)(?![a-z])/i;

type Members = Partial<Record<Role, Column[]>>;

/** How many different rows some columns have, without those that have a gap. */
function combinationsOf(columns: Column[]): number {
  const all = columns.map(({ values }) => values);
  const rows = times(all[0]?.length ?? 0, (row) => rowOf(all, row));
  return new Set(rows.filter((row) => row.every(Number.isFinite)).map(String)).size;
}

/** As a frequency and its logarithm are. */
const isSameQuantity = (a: Column, b: Column) => a.distinct === b.distinct && combinationsOf([a, b]) <= a.distinct;

/** Tables are mostly written with the settings first, which repeat, and then what was measured. */
function tableRoles(all: Column[]): Members {
  const columns = all.filter(({ isRowNumber, isTime, isSweep }) => !isRowNumber && (!isTime || isSweep));
  const firstFree = columns.findIndex(({ repeats }) => !repeats);
  const candidates = firstFree === 0 ? columns.filter(({ repeats }) => repeats) : columns.slice(0, firstFree);
  const settings = candidates.filter(
    (column, i) => !candidates.slice(0, i).some((other) => isSameQuantity(column, other)),
  );
  const free = firstFree < 0 ? columns.slice(-1) : columns.filter(({ repeats }) => !repeats);

  // A single sweep; or scattered points, of which all but the last column say where.
  if (settings.length === 0)
    return columns[0]?.isClock
      ? { input: columns.slice(0, 1), output: columns.slice(1) }
      : { parameter: columns.slice(0, -2), input: columns.slice(-2, -1), output: columns.slice(-1) };
  const fastest = settings.reduce((best, column) => (column.changes >= best.changes ? column : best));
  const isIdentified = fastest.values.length <= mostReplicates * combinationsOf(settings);
  const isSwept = free.length < 2 || (settings.length > 1 && isIdentified);
  return isSwept
    ? { parameter: settings.filter((column) => column !== fastest), input: [fastest], output: free }
    : { parameter: settings, input: free.slice(0, 1), output: free.slice(1) };
}

// "uEst" and "y_1" are such names, and "year" is not.
const inputName = /^(?:[uU]|[iI]n(?:put)?)(?![a-z])/;
const outputName = /^(?:[yY]|[oO]ut(?:put)?)(?![a-z])/;

/** By control's own names, u and y, if the columns have them. Otherwise the last column answers the others. */
function seriesRoles(all: Column[]): Members {
  const clock =
    all.find(({ isTime, isClock, isSweep }) => isTime && (isClock || isSweep)) ?? all.find(({ isClock }) => isClock);
  const others = all.filter((column) => column !== clock && !column.isRowNumber && !runName.test(column.name));
  // What changes only where the clock starts again is a condition of each record.
  const isRestart = (row: number) => (clock?.values[row] as number) < (clock?.values[row - 1] as number);
  const parameter = others.filter(({ values }) =>
    values.every((value, row) => row === 0 || value === values[row - 1] || isRestart(row)),
  );
  const columns = others.filter((column) => !parameter.includes(column));
  const time = clock ? [clock] : [];
  const output = columns.filter(({ name }) => outputName.test(name));
  if (output.length === 0) return { time, parameter, input: columns.slice(0, -1), output: columns.slice(-1) };
  const input = columns.filter((column) => !output.includes(column));
  // Pairs such as uFit and yFit, beside uTest and yTest, are separate experiments.
  const experiment = output[0]?.name.replace(outputName, "") ?? "";
  const partner = input.find(({ name }) => inputName.test(name) && name.replace(inputName, "") === experiment);
  const isPaired = partner && output.length > 1 && /[a-z]{3}/i.test(experiment);
  return isPaired ? { time, input: [partner], output: output.slice(0, 1) } : { time, parameter, input, output };
}

function kindOf(columns: Column[], table: Members, series: Members): Kind {
  const [swept, clock] = [table.input?.[0], series.time?.[0]];
  if (swept?.isSweep && !swept.isTime && table.parameter?.length) return "table";
  // Responses in time that nothing drives, each under its own conditions, are sweeps too.
  if (clock?.isTime) return clock.isSweep && !series.input?.length ? "table" : "series";
  const isOrdered = columns
    .slice(0, -1)
    .some(({ isRowNumber, isClock, isSweep }) => isSweep || (isClock && !isRowNumber));
  return !isOrdered && series.output?.every(({ isSmooth }) => isSmooth) ? "series" : "table";
}

/** A first guess at the kind of file, and at the columns' roles in either kind. A column of text has no values. */
export function guessLayouts(names: string[], values: (number[] | undefined)[]) {
  const numeric = names.map((name, index) => traitsOf(name, values[index] ?? [], index));
  const columns = numeric.filter(({ distinct }) => distinct > 1);
  function layoutOf(kind: Kind, chosen: Members): Layout {
    const roles = names.map((): Role => "ignore");
    for (const [role, members] of Object.entries(chosen))
      for (const [i, { index }] of members.entries())
        roles[index] = role === "parameter" && i >= mostParameters ? "input" : (role as Role);
    return { kind, roles };
  }
  const [table, series] = [tableRoles(columns), seriesRoles(columns)];
  // A single sweep has one operating point, if a column says which.
  if (!table.parameter?.length) table.parameter = numeric.filter(({ distinct }) => distinct === 1).slice(0, 1);
  const layouts = { table: layoutOf("table", table), series: layoutOf("series", series) };
  return { layouts, kind: kindOf(columns, table, series) };
}

const needed: Record<Kind, Role[]> = { table: ["parameter", "input", "output"], series: ["output"] };

/** What a layout still lacks, as a request to the visitor. */
export function lackOf({ kind, roles }: Layout): string | undefined {
  const missing = needed[kind].find((role) => !roles.includes(role));
  if (missing) return `Choose at least one column as ${missing === "parameter" ? "a" : "an"} ${missing}`;
  return roles.filter((role) => role === "time").length > 1 ? "Choose only one column as the time" : undefined;
}
