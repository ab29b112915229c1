const tab = 0x09;
const lineFeed = 0x0a;
const carriageReturn = 0x0d;
const space = 0x20;
const quote = 0x22;
const noBreakSpace = 0xa0;
/** Files that were joined have a byte-order mark at each seam. */
const byteOrderMark = 0xfeff;
/** DOS programs end a file with this character. */
const endOfFile = 0x1a;

const isPadding = (code: number) =>
  code === space || code === tab || code === noBreakSpace || code === byteOrderMark || code === endOfFile;

/**
 * Steps through the rows of a text, and marks where each cell starts and ends, so that a number needs no string.
 * It follows RFC 4180, except that a cell with text after its closing quotation mark is taken as it was typed.
 */
export class Scanner {
  /** How many cells the row has. */
  count = 0;
  /** The bounds of each cell, within its quotation marks and padding. */
  readonly starts: number[] = [];
  readonly ends: number[] = [];
  readonly isQuoted: boolean[] = [];
  /** Whether the row opens a quotation mark that nothing closes. Such a row ends with its line. */
  isUnclosed = false;
  /** Whether a quoted cell of the row holds a line break. */
  isMultiline = false;
  /** Where the next row starts. */
  position = 0;

  readonly text: string;
  private readonly delimiter: number;
  /** A tab where spaces part the columns, since either may be used to line them up. */
  private readonly otherDelimiter: number;
  private readonly isWhole: boolean;
  private rowStart = 0;

  /** Unless the text `isWhole`, a row that reaches its end is left for a scanner that has more. */
  constructor(text: string, delimiter: string, isWhole: boolean) {
    this.text = text;
    this.delimiter = delimiter.charCodeAt(0);
    this.otherDelimiter = this.delimiter === space ? tab : this.delimiter;
    this.isWhole = isWhole;
  }

  /** Moves to the next row, if there is one. */
  next(): boolean {
    const { text, delimiter, otherDelimiter, starts, ends, isQuoted } = this;
    const { length } = text;
    let at = this.position;
    if (at >= length) return false;
    this.isUnclosed = this.isMultiline = false;
    let count = 0;
    let code = 0;
    do {
      let start = this.skipPadding(at);
      let closing = -1;
      if (start < length && text.charCodeAt(start) === quote) {
        closing = this.findClosingQuote(start);
        if (closing === length) return false;
      }
      for (at = Math.max(start, closing); at < length; at++) {
        code = text.charCodeAt(at);
        if (code === delimiter || code === lineFeed || code === carriageReturn || code === otherDelimiter) break;
      }
      let end = this.trimEnd(start, at++);
      isQuoted[count] = closing >= 0 && closing === end - 1;
      if (isQuoted[count]) {
        end = this.trimEnd(++start, closing);
        while (start < end && isPadding(text.charCodeAt(start))) start++;
      }
      starts[count] = start;
      ends[count++] = end;
    } while (at <= length && code !== lineFeed && code !== carriageReturn);

    if (at >= length && !this.isWhole) return false;
    if (code === carriageReturn && text.charCodeAt(at) === lineFeed) at++;
    // Spaces at the end of a line part nothing.
    if (delimiter === space && count > 1 && starts[count - 1] === ends[count - 1] && !isQuoted[count - 1]) count--;
    this.count = count;
    this.rowStart = this.position;
    this.position = Math.min(at, length);
    return true;
  }

  /** How many cells the row has, without the empty ones at its end. */
  width(): number {
    let width = this.count;
    while (width > 0 && this.starts[width - 1] === this.ends[width - 1]) width--;
    return width;
  }

  cell(index: number): string {
    if (index >= this.count) return "";
    const cell = this.text.slice(this.starts[index], this.ends[index]);
    return this.isQuoted[index] ? cell.replaceAll('""', '"').replace(/\r\n?/g, "\n").trim() : cell;
  }

  cells(): string[] {
    const cells = [];
    for (let index = 0; index < this.count; index++) cells.push(this.cell(index));
    return cells;
  }

  /** The row as it was typed. */
  line(): string {
    return this.text.slice(this.rowStart, this.position);
  }

  private skipPadding(from: number): number {
    const { text, delimiter } = this;
    let at = from;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (!isPadding(code) || (code === delimiter && delimiter !== space)) break;
    }
    return at;
  }

  private trimEnd(start: number, from: number): number {
    let end = from;
    while (end > start && isPadding(this.text.charCodeAt(end - 1))) end--;
    return end;
  }

  /** Gives -1 if nothing closes it, and the text's length if only more text can tell. */
  private findClosingQuote(opening: number): number {
    const { text } = this;
    let hasBreak = false;
    let at = opening + 1;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === lineFeed || code === carriageReturn) hasBreak = true;
      else if (code === quote) {
        if (text.charCodeAt(at + 1) !== quote) break;
        at++;
      }
    }
    if (at < text.length && !hasBreak) return at;

    const after = this.skipPadding(at + 1);
    if (after >= text.length && !this.isWhole) return text.length;
    // A mark on a later line that does not end a cell opens a cell of its own. To stop there would swallow rows.
    const next = after < text.length ? text.charCodeAt(after) : lineFeed;
    const endsCell =
      [this.delimiter, lineFeed, carriageReturn].includes(next) || (this.delimiter === space && after > at + 1);
    if (at < text.length && endsCell) {
      this.isMultiline = true;
      return at;
    }
    this.isUnclosed = true;
    return -1;
  }
}
