import { isWord } from "./numbers.js";
import { commentMark, type Row } from "./preview.js";

/** Keys that notes often have, and columns of numbers seldom do. */
const noteKey =
  /^(operator|author|user|title|project|device|instrument|model|serial|version|file(name)?|comments?|notes?|description|source|site|location|date|created|exported|generated)\b/i;
/** What a spreadsheet or a logger calls the rows in which it sums a table up. */
const summaryKey = /^((grand )?totals?|sum|mean|average|avg|median|std|min|max|count|rows|samples|duration|end)\b/i;

/** The one label that marks a summary even in a table of labelled rows, where "Max" may be a name. */
export const totalLabel = /^(grand )?totals?:?$/i;

/** What the rules for notes need to know of the table. */
export interface Columns {
  width: number;
  /** The positions of the columns in which most cells are numbers. */
  numeric: number[];
  /** Whether the first column holds words, and not numbers or dates. */
  isLabelled: boolean;
}

/** Whether a row's first cell shows it to be a note: "Operator,Ann" or "Gain:,2". */
export function hasNoteKey({ cells: [first = ""] }: Row, { numeric }: Columns): boolean {
  return /[:=]$/.test(first) || (numeric.includes(0) && noteKey.test(first));
}

/** Whether a row among the data is a comment. Where rows have labels, one such as "#ff0000" may start like it. */
export function isCommentInTable(row: Row, { width, isLabelled }: Columns): boolean {
  const [first = ""] = row.cells;
  if (!row.isKeyed || !commentMark.test(first)) return false;
  const isLabel = isLabelled && row.cells.length === width && (row.numbers > 0 || !/^\W+(\s|$)/.test(first));
  return !isLabel;
}

/** Whether a row is part of a footer, provided that no row of data follows. In doubt it is data, and never lost. */
export function isFooter(row: Row, columns: Columns, hasBegun: boolean): boolean {
  const { width, numeric, isLabelled } = columns;
  const [first = ""] = row.cells;
  const isApart = hasBegun || row.blanksAbove > 0;
  const isProse = /\p{L}\S*\s+\S|\s\p{L}{3}|^[-=*_`]{3}|^\W*(end|eof)\W*$/iu.test(first);
  const isShort = row.cells.length < width;
  if (!isWord(first)) return false;
  if (isLabelled) return row.numbers === 0 ? row.width === 1 && (isApart || (isProse && isShort)) : isShort && isApart;
  if (row.numbers === 0 && row.width === 1) return isProse || (row.isKeyed && (isApart || isShort));
  if (!row.isKeyed) return false;
  if (summaryKey.test(first) || hasNoteKey(row, columns)) return true;
  if (row.numbers === 0) return isApart || isProse;
  return row.numbers === 1 && (hasBegun || (isApart && numeric.length > 2));
}
