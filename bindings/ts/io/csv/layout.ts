import { FormatError } from "../../errors.js";
import { split } from "./delimiter.js";
import {
  type Context,
  continuesList,
  findNames,
  hasWordsForNumbers,
  isNumberedHeader,
  isUnits,
  joinSpacedNames,
  uncomment,
} from "./header.js";
import { type Columns, hasNoteKey } from "./notes.js";
import { isMissing, looksNumeric } from "./numbers.js";
import { commonest, isKeyAndValue, type Row } from "./preview.js";
import { findTable, type Section, typicalRows, usualWidth } from "./sections.js";

export interface Layout extends Columns {
  delimiter: string;
  /** Empty for a column that has none. */
  names: string[];
  /** The rows of names and units, which files that were joined or appended to have again further down. */
  heading: Row[];
  /** The number of the row at which the data starts. */
  firstRow: number;
  /** How many cells a row usually has, with any empty ones at its end. */
  cellCount: number;
  /** How many blank rows usually stand between two rows of data. */
  spacing: number;
}

function columnsOf(rows: Row[], width: number): Columns {
  const isNumeric = (column: number) => {
    const cells = rows.map((row) => row.cells[column] ?? "");
    const numbers = cells.filter(looksNumeric).length;
    return numbers > 0 && 2 * numbers >= cells.filter((cell) => !isMissing(cell)).length;
  };
  const numeric = Array.from({ length: width }, (_, column) => column).filter(isNumeric);
  const started = rows.filter(({ cells: [first = ""] }) => !isMissing(first));
  const isLabelled = !numeric.includes(0) && 2 * started.filter((row) => row.isKeyed).length >= started.length;
  return { width, numeric, isLabelled };
}

/** A table's rows without the notes that have numbers, which can only be told from data where no names part them. */
function withoutNotes({ data }: Section, context: Context): Row[] {
  const keyed = data.findIndex((row) => !isKeyAndValue(row) && row.width > 1);
  const isNote = (row: Row, index: number) =>
    (row.isKeyed && row.cells.length < context.width) ||
    (row.isKeyed &&
      !context.isLabelled &&
      (row.width < context.width || hasNoteKey(row, context) || data[index + 1]?.blanksAbove));
  return data.slice(data.slice(0, Math.max(keyed, 0)).findLastIndex(isNote) + 1);
}

/** The row of names, if any, and the number of the row after which the data starts. */
function findStart(table: Section, context: Context, header: boolean | undefined): { names?: Row; after: number } {
  const found = header === false ? undefined : findNames(table.words, context);
  const data = withoutNotes(table, context);
  const [first, second] = data as [Row, Row?];
  // Where notes with numbers follow the row of words, that row may be one more note.
  const isNote = (row: Row) =>
    first !== table.data[0] && (row.width < context.width || hasNoteKey(row, context) || continuesList(row, context));
  if (found && !isNote(found.names)) return { names: found.names, after: found.last.number };

  const hasNames = () =>
    (second && first.cells[0] !== "" && hasWordsForNumbers(first, context) && !hasWordsForNumbers(second, context)) ||
    isNumberedHeader(data);
  if (header ?? hasNames()) return { names: first, after: first.number };
  // The first rows may have a label or a date and no numbers. A title has fewer cells, or a word where none belongs.
  const isIncomplete = (row: Row) =>
    row.cells.length === first.cells.length &&
    (row.width > 1 || (first.blanksAbove === 0 && (context.isLabelled || !row.isKeyed))) &&
    !row.isComment &&
    !hasWordsForNumbers(row, context);
  const top =
    first === table.data[0] ? table.words.slice(table.words.findLastIndex((row) => !isIncomplete(row)) + 1) : [];
  return { after: (top[0] ?? first).number - 1 };
}

/** The start of a table whose names are in a given row. Words in the next row describe them. */
function startAt(number: number, context: Context): { names: Row; after: number } {
  const index = context.rows.findIndex((row) => row.number === number);
  const [names, next] = [context.rows[index], context.rows[index + 1]];
  if (!names) throw new FormatError(`Row ${number} should hold the names, but it is blank.`);
  const describesThem = next?.numbers === 0 && hasWordsForNumbers(next, context);
  return { names: uncomment(names, context), after: describesThem ? next.number : number };
}

/** Finds the table at the start of a file, below any title, comments and notes. */
export function findLayout(head: string, given: { delimiter?: string; header?: boolean | number }): Layout {
  const { header } = given;
  const { delimiter, rows: all } = split(head, given.delimiter);
  const rows = all.filter((row) => row.number > 1 || !/^"?sep=/i.test(row.line));
  const table = findTable(typeof header === "number" ? rows.filter((row) => row.number > header) : rows);
  if (!table)
    throw new FormatError(
      `The file has no rows of numbers${typeof header === "number" ? ` below row ${header}` : ""}.`,
    );

  const topRows = typicalRows(table);
  const cellCount = commonest(topRows.map(({ cells }) => cells.length));
  // A row without numbers ends the top section, but the table goes on below it.
  const below = rows.slice(rows.indexOf(topRows.at(-1) as Row) + 1);
  const typical = [...topRows, ...below.filter((row) => row.isData && row.cells.length === cellCount)];
  const context = { ...columnsOf(typical, usualWidth(typical)), delimiter, rows };
  const start = typeof header === "number" ? startAt(header, context) : findStart(table, context, header);
  let { after } = start;
  const next = rows.find((row) => row.number > after);
  if (start.names && next && isUnits(next, context)) after = next.number;

  const data = rows.filter((row) => row.number > after && row.isData);
  if (data.length === 0) throw new FormatError("The file has no rows of numbers below its names.");
  const widest = Math.max(...typical.map((row) => row.width));
  const names =
    start.names && delimiter === " " && start.names.width > widest
      ? joinSpacedNames(start.names, widest)
      : (start.names?.cells ?? []);
  // A column without a name counts only if it has cells.
  const width = Math.max(names.findLastIndex(Boolean) + 1, Math.min(start.names ? names.length : cellCount, widest));
  const top = start.names?.number ?? Infinity;
  const gaps = data.slice(1).map((row, index) => row.number - (data[index] as Row).number - 1);
  return {
    ...columnsOf(typical, width),
    delimiter,
    names,
    heading: rows.filter((row) => row.number >= top && row.number <= after),
    firstRow: after + 1,
    cellCount: Math.max(cellCount, names.length),
    spacing: gaps.length > 0 ? Math.min(...gaps) : 0,
  };
}
