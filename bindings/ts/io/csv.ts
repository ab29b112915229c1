import { FormatError, ValueError } from "../errors.js";
import { describeWrongFile, recognise } from "../files/wrong-file.js";
import { checkNames, describe, nearest, refuse } from "../options.js";
import type { Tensor } from "../tensor.js";
import { findLayout, type Layout, type Row } from "./csv-layout.js";
import { type DecimalMark, evidentMark, looksNumeric, parseNumber } from "./csv-numbers.js";
import { bytesOf, type Source } from "./source.js";

export interface CsvOptions {
  /** Default: found from the file. */
  delimiter?: string;
  /** Needed only where the file's numbers leave it open, as "1,234" alone does. */
  decimal?: DecimalMark;
  /** Whether a row of names stands above the numbers. Default: found from the file. */
  header?: boolean;
  /** A label of the Encoding Standard. Default: `"utf-8"`. */
  encoding?: string;
}

export interface Table {
  /** A column without a name is called "column 1" and so on. */
  readonly columns: string[];
  /** Those in which most cells are numbers. */
  readonly numericColumns: string[];
  readonly rowCount: number;
  /** [rows, the columns asked for], by name in any letter case or by position from 0. */
  select(columns: readonly (string | number)[]): Tensor<Float64Array>;
}

const maxCsvBytes = 2 ** 28;
const fold = (name: string) =>
  name
    .toLowerCase()
    .normalize()
    .replace(/[\s_]+/g, " ")
    .trim();

function indexOf(columns: string[], wanted: string | number): number {
  if (typeof wanted === "number" && columns[wanted] !== undefined) return wanted;
  if (typeof wanted !== "string") refuse("A column", wanted, `a name, or a position below ${columns.length}`);
  const matching = (same: (name: string) => boolean) => columns.flatMap((name, index) => (same(name) ? [index] : []));
  const exact = matching((name) => name === wanted);
  const matches = exact.length > 0 ? exact : matching((name) => fold(name) === fold(wanted));
  if (matches.length === 1) return matches[0] as number;
  if (matches.length > 1)
    throw new FormatError(
      `Columns ${matches.join(" and ")} are both called ${describe(wanted)}. Select one by its position.`,
    );
  throw new ValueError(`There is no column ${describe(wanted)}. Did you mean ${describe(nearest(wanted, columns))}?`);
}

function toTable({ delimiter, header, rows }: Layout, decimal: DecimalMark | undefined): Table {
  const filled = (row: Row) => row.cells.findLastIndex(Boolean) + 1;
  const sample = rows.slice(0, 200);
  const width = header
    ? Math.max(filled(header), Math.min(header.cells.length, Math.max(0, ...sample.map(filled))))
    : filled(rows[0] as Row);
  const columns = Array.from({ length: width }, (_, index) => header?.cells[index] || `column ${index + 1}`);
  const cellsOf = (index: number, of = rows) => of.map(({ cells }) => cells[index] ?? "");
  const numeric = columns.flatMap((_, index) =>
    2 * cellsOf(index, sample).filter(looksNumeric).length > sample.length ? [index] : [],
  );

  // A column's own numbers decide, then the rest of the table. Where commas part the columns, a point is decimal.
  const markOf = (index: number) =>
    decimal ?? evidentMark(cellsOf(index)) ?? evidentMark(numeric.flatMap((other) => cellsOf(other, sample)));

  function read(row: Row, index: number, mark: DecimalMark | undefined): number {
    const cell = row.cells[index] ?? "";
    const value = parseNumber(cell, mark ?? ".");
    const open =
      mark === undefined &&
      value !== parseNumber(cell, ",") &&
      looksNumeric(cell) &&
      !(delimiter === "," && !cell.includes(","));
    if (Number.isFinite(value) && !open) return value;
    const where = `Row ${row.number}, column ${describe(columns[index])}`;
    if (open)
      throw new FormatError(
        `${where}: ${describe(cell)} could be a decimal or a number in thousands. Pass decimal: "." or decimal: ",".`,
      );
    const clash = looksNumeric(cell) && Number.isNaN(value) ? ` with the decimal mark "${mark}"` : "";
    throw new FormatError(`${where} is ${cell ? describe(cell) : "empty"}, but it must be a finite number${clash}.`);
  }

  return {
    columns: [...columns],
    numericColumns: numeric.map((index) => columns[index] as string),
    rowCount: rows.length,
    select(wanted) {
      if (!Array.isArray(wanted)) refuse("columns", wanted, "a list of names");
      const indices = wanted.map((column) => indexOf(columns, column));
      const marks = indices.map(markOf);
      const data = new Float64Array(rows.length * indices.length);
      for (const [r, row] of rows.entries()) {
        // A stray delimiter would shift the cells after it into the wrong columns.
        if (filled(row) > width)
          throw new FormatError(`Row ${row.number} has ${filled(row)} cells, but there are ${width} columns.`);
        for (const [c, index] of indices.entries()) data[r * indices.length + c] = read(row, index, marks[c]);
      }
      return { shape: [rows.length, indices.length], data };
    },
  };
}

/** Reads a table as spreadsheets and instruments save it. A cell is checked only when its column is selected. */
export async function readCsv(source: Source, options: CsvOptions = {}): Promise<Table> {
  checkNames(options, ["delimiter", "decimal", "header", "encoding"]);
  const { delimiter, decimal, header, encoding } = options;
  if (delimiter !== undefined && !/^[^"\n\r]$/.test(delimiter)) refuse("delimiter", delimiter, "one character");
  if (decimal !== undefined && decimal !== "." && decimal !== ",") refuse("decimal", decimal, '"." or ","');
  if (header !== undefined && typeof header !== "boolean") refuse("header", header, "true or false");

  const file = await bytesOf(source);
  if (file.length > maxCsvBytes) throw new FormatError("The file is past the limit of 256 MB for a CSV.");
  if (file.length === 0 || recognise(file)) throw new FormatError(describeWrongFile(file, "a CSV file"));
  const text = new TextDecoder(encoding).decode(file);
  if (text.includes("\0"))
    throw new FormatError(
      'The file is not UTF-8 text. If it is UTF-16, save it as UTF-8 or pass encoding: "utf-16le".',
    );
  return toTable(findLayout(text, { delimiter, header }), decimal);
}
