import { FormatError } from "../../errors.js";
import { checkNames, describe, isList, refuse } from "../../options.js";
import type { Tensor } from "../../tensor.js";
import { AmbiguousCsvError } from "./ambiguity.js";
import { type Block, type Body, numberOf, rescan } from "./body.js";
import type { Layout } from "./layout.js";
import { findMarks } from "./marks.js";
import { columnFinder } from "./names.js";
import { type DecimalMark, divisors, Kind, kindOf } from "./numbers.js";

export interface RowOptions {
  /** The positions, from 0, of rows to leave out. Pass a selection's `missingRows` to get the rows that it kept. */
  skip?: ArrayLike<number>;
}

export interface SelectOptions extends RowOptions {
  /** What becomes of a row with an empty or `NA` cell. `"keep"` gives NaN for the cell. Default: `"refuse"`. */
  missing?: "refuse" | "drop" | "keep";
}

export interface Selection extends Tensor<Float64Array> {
  /** The positions in the table, from 0, of the rows that were dropped or kept with a missing cell. */
  missingRows: number[];
}

export interface Table {
  /** A column without a name is called "column 1" and so on. */
  readonly columns: string[];
  /** Those in which most cells are numbers. */
  readonly numericColumns: string[];
  readonly rowCount: number;
  /** [rows, the columns asked for], by name in any letter case or by position from 0. */
  select(columns: readonly (string | number)[], options?: SelectOptions): Selection;
  /** A column's cells as they were written, without their quotation marks and padding. */
  text(column: string | number, options?: RowOptions): string[];
  /** The number that a spreadsheet shows beside the row at a position of the table. */
  rowNumber(position: number): number;
}

const missingModes = ["refuse", "drop", "keep"];

export function toTable(layout: Layout, body: Body, decimal: DecimalMark | undefined): Table {
  const { rowCount, counts } = body;
  const blocks = body.blocks.filter(({ start }) => start < rowCount);
  const columns = Array.from({ length: layout.width }, (_, index) => layout.names[index] || `column ${index + 1}`);
  const findColumn = columnFinder(columns);
  const numeric = columns.flatMap((_, column) => {
    const numbers = counts.slice(Kind.whole).reduce((sum, ofKind) => sum + (ofKind[column] as number), 0);
    return 2 * numbers > rowCount ? [column] : [];
  });
  const marks = decimal ? columns.map(() => decimal) : findMarks(body, numeric, layout.delimiter);

  function checkPosition(name: string, position: unknown): void {
    if (!Number.isInteger(position) || (position as number) < 0 || (position as number) >= rowCount)
      refuse(name, position, `a row's position, from 0 to ${rowCount - 1}`);
  }

  /** Checks what `select` and `text` have in common, and gives a flag for each row that is to be left out. */
  function flagSkipped(skip: ArrayLike<number> = []): Uint8Array | undefined {
    if (!isList(skip)) refuse("skip", skip, "a list of rows' positions");
    if (body.fault) throw new FormatError(body.fault);
    if (skip.length === 0) return undefined;
    const flags = new Uint8Array(rowCount);
    for (let i = 0; i < skip.length; i++) {
      checkPosition(`skip[${i}]`, skip[i]);
      flags[skip[i] as number] = 1;
    }
    return flags;
  }

  function refuseCell(block: Block, position: number, column: number): never {
    let cell = "";
    rescan(block, layout.delimiter, (scanner, at) => {
      if (at === position) cell = scanner.cell(column);
    });
    const kind = kindOf(block.cells.formAt(position - block.start, column));
    const where = `Row ${numberOf(block, position)}, column ${describe(columns[column])}`;
    if (kind > Kind.whole && marks[column] === "unknown")
      throw new AmbiguousCsvError(
        "decimal",
        `${where}: ${describe(cell)} could be a decimal or a number in thousands. Pass decimal: "." or decimal: ",".`,
      );
    const clash = kind > Kind.whole ? ` with the decimal mark "${marks[column]}"` : "";
    const cure = kind === Kind.missing ? ' To allow that, pass missing: "drop" or missing: "keep" to select.' : "";
    throw new FormatError(
      `${where} is ${cell ? describe(cell) : "empty"}, but it must be a finite number${clash}.${cure}`,
    );
  }

  function select(wanted: readonly (string | number)[], options: SelectOptions = {}): Selection {
    if (!Array.isArray(wanted)) refuse("columns", wanted, "a list of names");
    checkNames(options, ["missing", "skip"]);
    const { missing = "refuse", skip } = options;
    if (!missingModes.includes(missing)) refuse("missing", missing, '"refuse", "drop" or "keep"');
    const chosen = Array.from(wanted, findColumn);
    const isSkipped = flagSkipped(skip);
    const { length: width } = chosen;
    const data = new Float64Array(rowCount * width);
    const missingRows: number[] = [];
    let kept = 0;

    /** Refuses any cell of a row, unpacked at `offset`, that is neither a number nor allowed to be missing. */
    function hasMissingCell(block: Block, position: number, offset: number): boolean {
      let found = false;
      for (let i = 0; i < width; i++) {
        if (!Number.isNaN(data[offset + i])) continue;
        const column = chosen[i] as number;
        const kind = kindOf(block.cells.formAt(position - block.start, column));
        if (kind !== Kind.missing || missing === "refuse") refuseCell(block, position, column);
        found = true;
      }
      return found;
    }

    for (const block of blocks) {
      const rows = Math.min(block.rowCount, rowCount - block.start);
      const top = kept * width;
      let hasGaps = false;
      for (const [i, column] of chosen.entries())
        if (block.cells.unpack(column, rows, divisors[marks[column] ?? "unknown"], data, top + i, width))
          hasGaps = true;
      if (!hasGaps && !isSkipped) {
        kept += rows;
        continue;
      }
      for (let row = 0; row < rows; row++) {
        const position = block.start + row;
        const offset = top + row * width;
        if (isSkipped?.[position]) continue;
        if (hasGaps && hasMissingCell(block, position, offset)) {
          missingRows.push(position);
          if (missing === "drop") continue;
        }
        for (let i = 0; i < width; i++) data[kept * width + i] = data[offset + i] as number;
        kept++;
      }
    }
    return { shape: [kept, width], data: data.subarray(0, kept * width), missingRows };
  }

  function text(wanted: string | number, options: RowOptions = {}): string[] {
    checkNames(options, ["skip"]);
    const column = findColumn(wanted);
    const isSkipped = flagSkipped(options.skip);
    const cells: string[] = [];
    for (const block of blocks)
      rescan(block, layout.delimiter, (scanner, position) => {
        if (position < rowCount && !isSkipped?.[position]) cells.push(scanner.cell(column));
      });
    return cells;
  }

  function rowNumber(position: number): number {
    checkPosition("position", position);
    return numberOf(blocks.findLast(({ start }) => start <= position) as Block, position);
  }

  const numericColumns = numeric.map((column) => columns[column] as string);
  return { columns: [...columns], numericColumns, rowCount, select, text, rowNumber };
}
