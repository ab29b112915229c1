import { proxy } from "comlink";
import { FormatError } from "modenet";
import { AmbiguousCsvError, type CsvOptions, readCsv, type Table } from "modenet/io";
import { count } from "../../shared/format.js";
import { type FitControl, fitStudy } from "../fit.js";
import { identify } from "./dynamic.js";
import { measuredStudy } from "./measured.js";
import { type Question, withoutAdvice } from "./questions.js";
import { guessLayouts, type Role } from "./roles.js";
import { readColumn, select } from "./selection.js";

// Each column gets a control.
const mostColumns = 100;
// The page keeps some copies of the cells, in a tab that may have only a gigabyte or two.
const mostCells = 1e7;

/** A column's numbers. One of text has none, and one of numbers with a flaw has that instead. */
function tryColumn(table: Table, index: number): { values?: number[]; holdsDates?: boolean; fault?: string } {
  try {
    const column = readColumn(table, index);
    return column.values.some(Number.isFinite) ? column : {};
  } catch (error) {
    if (error instanceof AmbiguousCsvError || !(error instanceof FormatError)) throw error;
    return table.numericColumns.includes(table.columns[index] as string) ? { fault: error.message } : {};
  }
}

async function read(file: File, options: CsvOptions) {
  const table = await readCsv(file, options);
  const { columns, rowCount } = table;
  if (columns.length > mostColumns || columns.length * rowCount > mostCells)
    throw new Error(
      `It has ${count(columns.length)} columns and ${count(rowCount)} rows. This page takes at most ${mostColumns} columns and ${count(mostCells)} cells.`,
    );
  const tried = columns.map((_, index) => tryColumn(table, index));
  const selected = (roles: Role[]) =>
    select(
      table,
      tried.map(({ values }) => values),
      roles,
    );
  return proxy({
    summary: {
      columns,
      rowCount,
      /** Why a column of numbers is not used. */
      faults: [...new Set(tried.flatMap(({ fault }) => fault ?? []))],
      isUsable: tried.map(({ values }) => Boolean(values)),
      ...guessLayouts(
        columns.map((name, index) => (tried[index]?.holdsDates ? "time" : name)),
        // A column that is mostly empty can be chosen, but is not guessed.
        tried.map(({ values }) => ((values?.filter(Number.isFinite).length ?? 0) > rowCount / 2 ? values : undefined)),
      ),
    },
    fit: (roles: Role[], ...control: FitControl) => fitStudy(measuredStudy(selected(roles)), "joint", ...control),
    identify: (roles: Role[], ...control: FitControl) => identify(selected(roles), ...control),
  });
}

/** A handle to a visitor's table. It may throw a `Question`. */
export async function open(file: File, options: CsvOptions) {
  try {
    return await read(file, options);
  } catch (error) {
    const cause = withoutAdvice((error as Error).message);
    if (error instanceof AmbiguousCsvError) throw { option: error.option, cause } satisfies Question;
    throw new Error(cause);
  }
}

export type OpenTable = Awaited<ReturnType<typeof open>>;
