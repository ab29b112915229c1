import type { Layout } from "./layout.js";
import { isWord, looksNumeric } from "./numbers.js";
import type { Scanner } from "./scanner.js";

/** Two stray quotation marks, such as ditto marks, make one valid cell of all the rows between them. */
function swallowsRows(scanner: Scanner, { delimiter, width, numeric }: Layout): boolean {
  const lines = scanner.line().split(/[\r\n]+/);
  return lines.filter(Boolean).every((line) => {
    const cells = line.trim().split(delimiter === " " ? /\s+/ : delimiter);
    return cells.length >= width && numeric.every((column) => !isWord(cells[column]?.replace('"', "").trim() ?? ""));
  });
}

/** Why the cells of a row cannot be trusted to be in their columns, as the rest of a sentence about the row. */
export function findFault(scanner: Scanner, layout: Layout): string | undefined {
  const { width, cellCount, numeric, delimiter } = layout;
  const { count } = scanner;
  if (scanner.isUnclosed) return "opens a quotation mark that is never closed.";
  if (scanner.isMultiline && swallowsRows(scanner, layout))
    return "opens a quotation mark that is closed only in a later row of the table.";
  if (count > width) {
    // A stray delimiter shifts the cells after it. If the last was empty, a number lands in a column that has none.
    const isShifted = count > cellCount && numeric.at(-1) !== width - 1 && looksNumeric(scanner.cell(width - 1));
    const cells = isShifted ? count : scanner.width();
    if (cells > width) return `has ${cells} cells, but there are ${width} columns.`;
  }
  if (delimiter === " " && count <= (numeric.at(-1) ?? 0))
    return `has ${count} of ${width} cells, and spaces do not show which is missing. Write NA in its place.`;
  return undefined;
}
