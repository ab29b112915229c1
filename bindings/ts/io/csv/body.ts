import { FormatError } from "../../errors.js";
import { findFault } from "./faults.js";
import type { Layout } from "./layout.js";
import { isCommentInTable, isFooter, totalLabel } from "./notes.js";
import { type Cells, isWord, Kind, kindOf, parseCell } from "./numbers.js";
import { PackedCells } from "./packed.js";
import { commentMark, currentRow, type Row } from "./preview.js";
import { Scanner } from "./scanner.js";

/** A run of the file's rows. Their text is kept for labels and for messages. */
export interface Block {
  text: string;
  /** The number that the first row of the text has in the file. */
  firstNumber: number;
  /** The rows of the text, from 0, that are not rows of the table. */
  skipped: Uint32Array;
  /** The position in the table of its first row. */
  start: number;
  rowCount: number;
  cells: PackedCells;
}

/** The rows of a table. */
export interface Body {
  blocks: Block[];
  /** The last blocks may hold more, which are the footer. */
  rowCount: number;
  /** For each kind of cell, how many of them each column has. */
  counts: Uint32Array[];
  /** The message for the first row whose cells may be in the wrong columns. */
  fault: string | undefined;
}

/** A block can have so many cells only if its rows are far shorter than the header, and would then fill the memory. */
const maxBlockCells = 2 ** 25;
const kinds = Object.keys(Kind).length;

/** Parses the rows of a table as its text arrives. */
export class BodyReader {
  private readonly layout: Layout;
  private readonly blocks: Block[] = [];
  /** [kinds, columns] */
  private readonly counts: Uint32Array;
  /** The cells of the block at hand, before they are packed. */
  private cells: Cells = { forms: new Uint8Array(0), magnitudes: new Float64Array(0) };
  /** The start of a row whose end has not arrived. */
  private pending: string[] = [];
  private pendingLength = 0;
  private scannedLength = 0;
  private number = 0;
  private blanks = 0;
  private rowCount = 0;
  /** How many of the latest rows would be a footer if the file ended here. */
  private footerRows = 0;
  private totals = 0;
  private fault: { position: number; message: string } | undefined;

  constructor(layout: Layout) {
    this.layout = layout;
    this.counts = new Uint32Array(kinds * layout.width);
  }

  push(text: string): void {
    this.pending.push(text);
    this.pendingLength += text.length;
    // A very long row is scanned again only when its text has doubled, which keeps the work linear.
    if (this.pendingLength >= 2 * this.scannedLength) this.readBlock(false);
  }

  finish(): Body {
    this.readBlock(true);
    const { blocks, fault } = this;
    const { width } = this.layout;
    const rowCount = this.rowCount - this.footerRows;
    if (rowCount === 0) throw new FormatError("The file has no rows of numbers, other than in comments.");
    const counts = Array.from({ length: kinds }, (_, kind) => this.counts.subarray(kind * width, (kind + 1) * width));
    return { blocks, rowCount, counts, fault: fault && fault.position < rowCount ? fault.message : undefined };
  }

  private readBlock(isLast: boolean): void {
    const { delimiter, width } = this.layout;
    const text = this.pending.join("");
    const scanner = new Scanner(text, delimiter, isLast);
    const [firstNumber, start] = [this.number + 1, this.rowCount];
    const skipped: number[] = [];
    while (scanner.next()) {
      this.number++;
      if (this.readRow(scanner, (this.rowCount - start) * width)) this.rowCount++;
      else skipped.push(this.number - firstNumber);
    }
    this.pending = [text.slice(scanner.position)];
    this.pendingLength = this.scannedLength = text.length - scanner.position;
    const rowCount = this.rowCount - start;
    if (rowCount === 0) return;
    const cells = new PackedCells(this.cells, rowCount, width);
    const kept = text.slice(0, scanner.position);
    this.blocks.push({ text: kept, firstNumber, skipped: Uint32Array.from(skipped), start, rowCount, cells });
  }

  /** Parses a row into the cells from `offset` on. Gives whether it is a row of the table. */
  private readRow(scanner: Scanner, offset: number): boolean {
    const { layout, counts } = this;
    const { width } = layout;
    if (this.number < layout.firstRow) return false;
    // In a table of one column, pandas and Python write a missing value as "".
    if (scanner.width() === 0 && !(width === 1 && scanner.count === 1 && scanner.isQuoted[0])) {
      this.blanks++;
      return false;
    }

    const cells = this.reserve(offset + width);
    const { text, starts, ends, count } = scanner;
    let numbers = 0;
    let startsWithText = false;
    for (let column = 0; column < width; column++) {
      const start = column < count ? (starts[column] as number) : 0;
      const kind = parseCell(text, start, column < count ? (ends[column] as number) : 0, cells, offset + column);
      (counts[kind * width + column] as number)++;
      if (kind >= Kind.whole) numbers++;
      else if (column === 0) startsWithText = kind === Kind.text;
    }

    const blanksAbove = Math.max(this.blanks - layout.spacing, 0);
    this.blanks = 0;
    let endsTable = false;
    if (this.needsCloserLook(scanner, numbers, startsWithText)) {
      const row = currentRow(scanner, this.number, blanksAbove);
      if (this.repeatsHeading(row) || isCommentInTable(row, layout)) {
        // Numbers that are not the table's say nothing about its decimal mark.
        for (const [column, form] of cells.forms.subarray(offset, offset + width).entries())
          (counts[kindOf(form) * width + column] as number)--;
        return false;
      }
      // A total that comes again and again is one of the table's labels.
      const isOnlyTotal = totalLabel.test(row.cells[0] as string) && ++this.totals === 1;
      endsTable = this.rowCount > 0 && (isOnlyTotal || isFooter(row, layout, this.footerRows > 0));
      if (this.rowCount > 0 && blanksAbove > 0 && numbers === 0 && this.namesColumns(row))
        this.report("starts a second table. Give each table a file of its own.");
    }
    this.footerRows = endsTable ? this.footerRows + 1 : 0;
    const fault = this.fault ? undefined : findFault(scanner, layout);
    if (fault) this.report(fault);
    return true;
  }

  /** Most rows are plainly data, and are spared the cost of making strings of their cells. */
  private needsCloserLook(scanner: Scanner, numbers: number, startsWithText: boolean): boolean {
    const { heading, width, isLabelled } = this.layout;
    if (numbers === 0) return true;
    if (!startsWithText) return scanner.starts[0] === scanner.ends[0] && heading[0]?.cells[0] === "";
    const first = scanner.cell(0);
    if (first === heading[0]?.cells[0] || scanner.count < width) return true;
    return isLabelled ? commentMark.test(first) || totalLabel.test(first) : !/^\d/.test(first);
  }

  private repeatsHeading(row: Row): boolean {
    // A row of numbers alone may equal numeric names by chance.
    const repeats = (other: Row) => other.cells.every((cell, column) => cell === (row.cells[column] ?? ""));
    const { heading } = this.layout;
    return heading.some((other, index) => repeats(other) && (index === 0 || row.cells.some(isWord)));
  }

  private namesColumns({ cells, width }: Row): boolean {
    return width > 1 && cells.slice(0, width).every(isWord);
  }

  private report(fault: string): void {
    this.fault ??= { position: this.rowCount, message: `Row ${this.number} ${fault}` };
  }

  private reserve(size: number): Cells {
    if (size <= this.cells.forms.length) return this.cells;
    if (size > maxBlockCells)
      throw new FormatError(`The rows up to row ${this.number} lack most of the table's ${this.layout.width} columns.`);
    const larger = { forms: new Uint8Array(2 * size), magnitudes: new Float64Array(2 * size) };
    larger.forms.set(this.cells.forms);
    larger.magnitudes.set(this.cells.magnitudes);
    this.cells = larger;
    return larger;
  }
}

/** Calls `visit` at each row that a block has of the table, with the row's position in the table. */
export function rescan(block: Block, delimiter: string, visit: (scanner: Scanner, position: number) => void): void {
  const scanner = new Scanner(block.text, delimiter, true);
  for (let index = 0, skips = 0; scanner.next(); index++) {
    if (block.skipped[skips] === index) skips++;
    else visit(scanner, block.start + index - skips);
  }
}

/** The number in the file of the row that has a position in the table. */
export function numberOf({ firstNumber, skipped, start }: Block, position: number): number {
  let index = position - start;
  for (let skips = 0; skips < skipped.length && (skipped[skips] as number) <= index; skips++) index++;
  return firstNumber + index;
}
