import type { ColumnNames, Tensor } from "modenet";
import type { Table } from "modenet/io";
import { count } from "../../shared/format.js";
import type { Role } from "./roles.js";

const mostRowsListed = 8;

/** The columns that a visitor gave each role. A cell without a number is NaN. */
export interface Selection extends Record<Exclude<Role, "ignore">, number[][]> {
  names: Required<ColumnNames>;
  rowCount: number;
  /** The number that a spreadsheet shows beside a row. */
  rowNumber(row: number): number;
}

// What an instrument writes for a reading that it could not take, such as "overload" or "<0.1".
const noReading = /^(\D*$|[<>])/;

// Only with the year first is a date's order of day and month certain.
const isoDate = /^\d{4}-\d\d-\d\d/;

/** NaN stands for a cell that is empty, or holds no reading. Dates become seconds. */
export function readColumn(table: Table, index: number): { values: number[]; holdsDates?: boolean } {
  const cells = table.text(index);
  if (isoDate.test(cells.find(Boolean) ?? ""))
    return { values: cells.map((cell) => Date.parse(cell) / 1000), holdsDates: true };
  const isSkipped = cells.map((cell) => noReading.test(cell));
  const skip = isSkipped.flatMap((skipped, row) => (skipped ? row : []));
  const numbers = table.select([index], { missing: "keep", skip }).data.values();
  return { values: isSkipped.map((skipped) => (skipped ? Number.NaN : (numbers.next().value as number))) };
}

/** `values` are those of each column that has any. Only such a column can be given a role. */
export function select(table: Table, values: (number[] | undefined)[], roles: Role[]): Selection {
  const indicesOf = (role: Role) => roles.flatMap((each, index) => (each === role ? index : []));
  const namesOf = (role: Role) => indicesOf(role).map((index) => table.columns[index] as string);
  const read = (role: Role) => indicesOf(role).map((index) => values[index] as number[]);
  return {
    names: { names: namesOf("parameter"), inputNames: namesOf("input"), outputNames: namesOf("output") },
    ...{ parameter: read("parameter"), input: read("input"), output: read("output"), time: read("time") },
    rowCount: table.rowCount,
    rowNumber: table.rowNumber,
  };
}

/** Some rows of some columns, as the library takes them. */
export function tensorOf(columns: number[][], rows: number[]): Tensor<Float64Array> {
  const { length: width } = columns;
  const data = new Float64Array(rows.length * width);
  for (const [j, column] of columns.entries())
    for (const [i, row] of rows.entries()) data[i * width + j] = column[row] as number;
  return { shape: [rows.length, width], data };
}

/** A sentence such as "Left out as outliers: 2 rows (8, 31).", or none if there are no such rows. */
export function noteOnRows(what: string, rows: number[], { rowNumber }: Selection): string[] {
  const numbers = rows.slice(0, mostRowsListed).map(rowNumber).join(", ");
  const which =
    rows.length === 1
      ? `1 row (row ${numbers})`
      : `${count(rows.length)} rows (${numbers}${rows.length > mostRowsListed ? ", …" : ""})`;
  return rows.length > 0 ? [`${what}: ${which}.`] : [];
}
