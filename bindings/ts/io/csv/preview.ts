import { isWord, looksNumeric } from "./numbers.js";
import { Scanner } from "./scanner.js";

/** A row that is not blank, with what the search for the table asks of it. */
export interface Row {
  /** Counted from 1, as a spreadsheet shows it. */
  number: number;
  line: string;
  cells: string[];
  /** How many cells it has, without the empty ones at its end. */
  width: number;
  /** How many of its cells are numbers. */
  numbers: number;
  /** How many blank rows stand right above it. */
  blanksAbove: number;
  isComment: boolean;
  /** Whether it has a number, or nothing but stand-ins for numbers. */
  isData: boolean;
  /** Whether it starts with a word, as a label or the key of a note does, and not with a number or a date. */
  isKeyed: boolean;
}

export const commentMark = /^(#+|\/\/|%+)\s*/;

/** A preview ends after so many rows on end that cannot be notes, since it is then well inside the table. */
const sureRows = 100;
/** It also ends after so many cells, which is room for thousands of notes, but never before `fewestRows` rows of data. */
const mostCells = 2 ** 14;
const fewestRows = 8;

export const isKeyAndValue = (row: Row) => row.isKeyed && row.numbers <= 1;

export function currentRow(scanner: Scanner, number: number, blanksAbove: number): Row {
  const cells = scanner.cells();
  const [first = ""] = cells;
  let numbers = 0;
  for (const cell of cells) if (looksNumeric(cell)) numbers++;
  const isKeyed = !/^[-+−]?\d/.test(first) && isWord(first);
  // "#7" may be the label of a row of numbers.
  const isComment = isKeyed && commentMark.test(first) && (numbers === 0 || /^(#+|\/\/|%+)(\s|$)/.test(first));
  const isData = !isComment && (numbers > 0 || !cells.some(isWord));
  const [line, width] = [scanner.line(), scanner.width()];
  return { number, line, cells, width, numbers, blanksAbove, isComment, isData, isKeyed };
}

/** The first rows of a file, as a delimiter splits them. */
export function preview(head: string, delimiter: string, lastNumber = Infinity): Row[] {
  const scanner = new Scanner(head, delimiter, true);
  const rows: Row[] = [];
  let [cells, dataRows, run] = [0, 0, 0];
  for (let number = 1; number <= lastNumber && run < sureRows && scanner.next(); number++) {
    if (scanner.width() === 0) continue;
    const previous = rows.at(-1);
    const row = currentRow(scanner, number, previous ? number - previous.number - 1 : 0);
    rows.push(row);
    run = row.isData && !isKeyAndValue(row) ? run + 1 : 0;
    if (row.isData) dataRows++;
    if (!row.isComment) cells += row.width;
    if (cells > mostCells && (dataRows >= fewestRows || rows.length > sureRows)) break;
  }
  // In a file with a blank line after every row, only a wider gap sets anything apart.
  const spacing = commonest(rows.slice(1).map((row) => row.blanksAbove));
  const isSpaced = rows.slice(1).every((row) => row.blanksAbove >= spacing);
  if (isSpaced) for (const row of rows.slice(1)) row.blanksAbove -= spacing;
  return rows;
}

/** The larger one on a tie, and 0 for an empty list. */
export function commonest(values: number[]): number {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].reduce((a, b) => ((b[1] - a[1] || b[0] - a[0]) > 0 ? b : a), [0, 0])[0];
}
