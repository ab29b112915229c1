import type { Table } from "modenet/io";
import { type Rows, type Study, toRows } from "./study.js";

export type Role = "parameter" | "input" | "output" | "ignore";

const fewestInCurve = 8;

/** A guess from the number of distinct values: few for a parameter, more for an input that repeats at each point. */
export function guessRoles(table: Table): Role[] {
  const distinct = table.columns.map((name, index) => {
    try {
      return table.numericColumns.includes(name) ? new Set(table.select([index]).data).size : 0;
    } catch {
      // The column's fault is reported if the visitor chooses it.
      return 0;
    }
  });
  const repeating = distinct.flatMap((size, index) => (size > 1 && size <= table.rowCount / 3 ? [index] : []));
  const firstOutput = distinct.findIndex((size) => size > table.rowCount / 3);
  const leading = repeating.filter((index) => firstOutput < 0 || index < firstOutput);
  return distinct.map((size, index) => {
    if (index === leading.at(-1) && leading.length > 1) return "input";
    if (leading.slice(0, 2).includes(index)) return "parameter";
    return size > table.rowCount / 3 ? "output" : "ignore";
  });
}

export function measuredStudy(table: Table, roles: Role[]): Study {
  const columnsOf = (role: Role) => {
    const indices = roles.flatMap((each, index) => (each === role ? [index] : []));
    if (indices.length === 0)
      throw new Error(`Choose at least one column as ${role === "parameter" ? "a" : "an"} ${role}.`);
    return { names: indices.map((index) => table.columns[index] as string), rows: toRows(table.select(indices)) };
  };
  const [parameters, inputs, outputs] = [columnsOf("parameter"), columnsOf("input"), columnsOf("output")];
  const data: Rows = { parameters: parameters.rows, inputs: inputs.rows, outputs: outputs.rows };
  const spans = parameters.names.map((_, axis) => {
    const sorted = Float64Array.from(parameters.rows, (row) => row[axis] as number).sort();
    return (sorted.at(-1) as number) - (sorted[0] as number) || 1;
  });
  return {
    parameterNames: parameters.names,
    views: outputs.names.map((name) => ({ name, x: inputs.names[0] as string, y: name })),
    data,
    check: data,
    isSimulated: false,
    near(p) {
      const distances = Float64Array.from(parameters.rows, (row) =>
        Math.hypot(...row.map((value, axis) => (value - (p[axis] as number)) / (spans[axis] as number))),
      );
      const limit = distances.toSorted()[Math.min(fewestInCurve, distances.length) - 1] as number;
      const chosen = [...distances.keys()]
        .filter((i) => (distances[i] as number) <= limit)
        .sort((a, b) => (data.inputs[a]?.[0] ?? 0) - (data.inputs[b]?.[0] ?? 0));
      const pick = (rows: number[][]) => chosen.map((i) => rows[i] as number[]);
      return { parameters: pick(data.parameters), inputs: pick(data.inputs), outputs: pick(data.outputs) };
    },
    curveOf: (rows, view) => ({
      x: rows.inputs.map((row) => row[0] as number),
      y: rows.outputs.map((row) => row[view] as number),
    }),
  };
}
