import Papa from "papaparse";
import { FormatError } from "../errors.js";
import { looksNumeric } from "./csv-numbers.js";

export interface Row {
  /** Counted from 1, as a spreadsheet shows it. */
  number: number;
  cells: string[];
}

export interface Layout {
  delimiter: string;
  /** Missing when the file starts with numbers. */
  header: Row | undefined;
  rows: Row[];
}

// In order of preference: a comma or a space may also stand inside a number.
const delimiters = ["\t", ";", "|", ",", " "];
const previewRows = 200;

function split(text: string, delimiter: string, preview = 0): { rows: Row[]; brokenRow: number | undefined } {
  // Columns that are lined up with spaces are parted by runs of them.
  const source =
    delimiter === " " ? text.replace(/("[^"\n]*")|[ \t]+/g, (_, quoted) => quoted ?? " ").replace(/^ | $/gm, "") : text;
  const { data, errors } = Papa.parse<string[]>(source, { delimiter, newline: "\n", preview });
  const rows = data.map((cells, index) => ({ number: index + 1, cells: cells.map((cell) => cell.trim()) }));
  const unclosed = errors.find((error) => error.code === "MissingQuotes");
  return { rows: rows.filter(({ cells }) => cells.some(Boolean)), brokenRow: unclosed && (unclosed.row ?? 0) + 1 };
}

// What programs write in place of a number. A row of these is data, and an error if it is selected.
const isMissing = (cell: string) => /^(n\/?a|null|[-+]?(nan|inf(inity)?)|#N\/A|#[A-Z/0]+[!?])$/i.test(cell);
const isComment = ({ cells: [first = "", ...rest] }: Row) =>
  /^(#|\/\/|%)/.test(first) && !isMissing(first) && !rest.some(looksNumeric);
const isData = (row: Row) =>
  !isComment(row) && (row.cells.some(looksNumeric) || row.cells.every((cell) => !cell || isMissing(cell)));

/** Without the empty cells at its end. */
function widthOf({ cells }: Row): number {
  return cells.findLastIndex(Boolean) + 1;
}

function commonest(values: number[]): number {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].reduce((a, b) => (b[1] >= a[1] ? b : a), [0, 0])[0];
}

/** The share of the rows that this delimiter splits alike, into several cells with a number among them. */
function fitness(text: string, delimiter: string): number {
  const rows = split(text, delimiter, previewRows).rows.filter((row) => !isComment(row));
  const data = rows.filter(isData);
  const width = commonest(data.map(({ cells }) => cells.length));
  const alike = data.filter(({ cells }) => cells.length === width);
  // "1,5" under a heading of one word is a column of decimal commas.
  const above = rows[rows.indexOf(alike[0] as Row) - 1];
  const isOneColumn =
    delimiter === "," &&
    width === 2 &&
    above?.cells.length === 1 &&
    alike.every(({ cells }) => /^-?[\d.]+,\d+$/.test(cells.join()));
  return width < 2 || isOneColumn ? 0 : alike.length / rows.length;
}

function findDelimiter(text: string): string {
  const head = text.slice(0, 2 ** 20);
  const scores = delimiters.map((delimiter) => fitness(head, delimiter));
  const best = Math.max(...scores);
  return best > 0 ? (delimiters[scores.findIndex((score) => score >= 0.6 * best)] as string) : ";";
}

/** Finds the table in a file, below any title, comments and notes. */
export function findLayout(content: string, given: { delimiter?: string; header?: boolean }): Layout {
  const text = content.replace(/\r\n?/g, "\n").replace(/\x1a\s*$/, "");
  const delimiter = given.delimiter ?? /^"?sep=(.)/i.exec(text)?.[1] ?? findDelimiter(text);
  const { rows, brokenRow } = split(text, delimiter);
  if (brokenRow) throw new FormatError(`Row ${brokenRow} opens a quotation mark that is never closed.`);

  // The table starts at the first row of numbers that has most of the usual width. A note such as "Run, 3" may be as
  // wide as a narrow table; then a row of names follows it.
  const preview = rows.slice(0, previewRows);
  const usualWidth = commonest(preview.filter(isData).map(widthOf));
  const numbersIn = (row: Row) => row.cells.filter(looksNumeric).length;
  const usualNumbers = commonest(preview.filter(isData).map(numbersIn));
  const isWide = (row: Row) => widthOf(row) > usualWidth / 2;
  const firstFull = rows.findIndex((row) => isData(row) && numbersIn(row) >= usualNumbers && isWide(row));
  if (firstFull < 0) throw new FormatError("The file has no rows of numbers.");
  const above = rows.slice(0, firstFull);
  const isNames = (row: Row) => isWide(row) && !isData(row) && !/^sep=/i.test(row.cells[0] ?? "");
  let headerAt =
    given.header === false
      ? -1
      : above.findLastIndex((row) => isNames(row) && !(isComment(row) && widthOf(row) < usualWidth));
  // A row of units, such as "[mΩ]", "(s)" or "%", may stand between the names and the numbers.
  const isUnits = ({ cells }: Row) =>
    cells.every((cell) => cell.length <= 10) &&
    cells.some((cell) => /^([[(].*[\])]|[-%]|.?°.*|.?[ΩΩ]|[a-zµ]+\/[a-z].*)$/.test(cell));
  const unitsAt =
    headerAt > 0 && isUnits(rows[headerAt] as Row) && isNames(rows[headerAt - 1] as Row) ? headerAt-- : -1;
  // Names may be numbers too, as the years above a table are.
  if (headerAt < 0 && given.header !== false)
    headerAt = above.findLastIndex(
      (row) => isWide(row) && numbersIn(row) < usualNumbers && !looksNumeric(row.cells[0] ?? "") && row.cells[0] !== "",
    );
  if (headerAt < 0 && given.header) headerAt = firstFull;

  const firstRow =
    headerAt >= 0 ? Math.max(headerAt, unitsAt) + 1 : rows.findIndex((row) => isData(row) && isWide(row));
  const header = rows[headerAt];
  if (header && isComment(header)) {
    const first = (header.cells[0] as string).replace(/^(#|\/\/|%)\s*/, "");
    // NumPy writes "# a b" above space-separated columns, but "#" may also name a column of row numbers.
    if (first || widthOf(header) > usualWidth) header.cells.splice(0, 1, ...(first ? [first] : []));
  }
  return { delimiter, header, rows: rows.slice(firstRow).filter((row) => !isComment(row)) };
}
