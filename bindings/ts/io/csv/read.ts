import { FormatError } from "../../errors.js";
import { describeWrongFile, recognise } from "../../files/wrong-file.js";
import { checkNames, refuse } from "../../options.js";
import { yieldToEventLoop } from "../../runtime/job.js";
import { bytesOf, type Source } from "../source.js";
import { BodyReader } from "./body.js";
import { checkEncoding, decode } from "./decode.js";
import { findLayout } from "./layout.js";
import type { DecimalMark } from "./numbers.js";
import { type Table, toTable } from "./table.js";

export interface CsvOptions {
  /** Default: found from the file. */
  delimiter?: string;
  /** Needed only where the file's numbers leave it open, as "1,234" alone does. */
  decimal?: DecimalMark;
  /** Whether a row of names stands above the numbers, or that row's number, from 1. Default: found from the file. */
  header?: boolean | number;
  /** A label of the Encoding Standard, for a file without a byte-order mark. Default: `"utf-8"`. */
  encoding?: string;
}

/** With its text, its cells and a selection, a table of this size takes about as much as a browser's tab can have. */
const maxCsvBytes = 2 ** 28;
/** The table is looked for in at least so many characters and lines. Lines decide where each is very long. */
const headLength = 2 ** 19;
const headLines = 16;

/** The first slices of a text, in which the table must start. */
function takeHead(slices: Iterator<string>): string[] {
  const head: string[] = [];
  for (let length = 0, lines = 0; length < headLength || lines < headLines; ) {
    const { done, value } = slices.next();
    if (done) break;
    head.push(value);
    length += value.length;
    lines += value.split(/[\r\n]+/, headLines + 1).length - 1;
  }
  return head;
}

/** Reads a table as spreadsheets and instruments save it. A cell is refused only when its column is selected. */
export async function readCsv(source: Source, options: CsvOptions = {}): Promise<Table> {
  checkNames(options, ["delimiter", "decimal", "header", "encoding"]);
  const { delimiter, decimal, header } = options;
  if (delimiter !== undefined && (typeof delimiter !== "string" || !/^[^"\n\r]$/.test(delimiter)))
    refuse("delimiter", delimiter, "one character");
  if (decimal !== undefined && decimal !== "." && decimal !== ",") refuse("decimal", decimal, '"." or ","');
  if (header !== undefined && typeof header !== "boolean" && !(Number.isInteger(header) && header >= 1))
    refuse("header", header, "true, false or a row's number, from 1");
  const encoding = checkEncoding(options.encoding);

  const file = await bytesOf(source);
  if (file.length > maxCsvBytes) throw new FormatError("The file is past the limit of 256 MB for a CSV.");
  if (file.length === 0 || recognise(file)) throw new FormatError(describeWrongFile(file, "a CSV file"));

  const slices = decode(file, encoding);
  const head = takeHead(slices);
  const layout = findLayout(head.join(""), { delimiter, header });
  const reader = new BodyReader(layout);
  for (const part of [head, slices]) {
    for (const text of part) {
      if (head.length > 1) await yieldToEventLoop();
      reader.push(text);
    }
  }
  return toTable(layout, reader.finish(), decimal);
}
