import { FormatError } from "../../errors.js";
import { AmbiguousCsvError } from "./ambiguity.js";
import { type Columns, hasNoteKey } from "./notes.js";
import { isWord, looksNumeric } from "./numbers.js";
import { commentMark, type Row } from "./preview.js";
import { unitLikeness } from "./units.js";

/** What the search for the names knows of the file. */
export interface Context extends Columns {
  delimiter: string;
  rows: Row[];
}

/** The width of a "key,value" note. Above a table as narrow as that, a row of two words is most likely one. */
const noteWidth = 2;
const isYear = (value: number) => value >= 1800 && value <= 2200;

export const hasWordsForNumbers = ({ cells }: Row, { numeric }: Columns) =>
  numeric.some((column) => isWord(cells[column] ?? ""));

/** Whether a row directly under the names holds their units. A dimensionless column may have "1" or "-". */
export function isUnits(row: Row, columns: Columns): boolean {
  const filled = row.cells.filter(Boolean);
  if (filled.some((cell) => cell !== "1" && looksNumeric(cell))) return false;
  if (!hasWordsForNumbers(row, columns)) return columns.width > 1 && filled.every((cell) => /^[-–—]+$/.test(cell));
  return 2 * filled.filter(unitLikeness).length >= filled.length;
}

/** A title that a comma happens to split has a space after it, as the cells of the next row do not. */
function isTitle(row: Row, next: Row, delimiter: string): boolean {
  return row.line.includes(`${delimiter} `) && !next.line.includes(`${delimiter} `);
}

/** Whether a row is one more in a list of "key,value" notes. */
export function continuesList(row: Row, { rows }: Context): boolean {
  const before = rows.findLast(({ number }) => number < row.number);
  return row.blanksAbove === 0 && row.width === noteWidth && before?.width === noteWidth;
}

/** Whether a row without numbers is a reading all the same, such as "10:00,OVER" or "lead,<0.1". */
function isFailedReading({ cells }: Row, { numeric, isLabelled }: Columns): boolean {
  const hasTimestamp = !isLabelled && !numeric.includes(0) && /^\d/.test(cells[0] ?? "");
  const failure = /^([<>~≈≤≥]\s*[-+]?[\d.]|[-+]?[\d.]+ |(ERR(OR)?|OVER|OVF|OVERLOAD|FAULT|FAIL)$)/;
  return hasTimestamp || numeric.every((column) => !isWord(cells[column] ?? "") || failure.test(cells[column] ?? ""));
}

/** Of two rows of words, whether the upper holds the names and the lower their units. Undefined if nothing shows. */
function isNamesOverUnits(upper: Row, lower: Row, context: Context): boolean | undefined {
  const { delimiter, width } = context;
  const likeness = lower.cells.filter(Boolean).map(unitLikeness);
  const count = (kind: string) => likeness.filter((each) => each === kind).length;
  const areAllUnits = likeness.every(Boolean);
  // The first column may have no name, as a table's index has none.
  if (lower.cells.some((cell, column) => cell && column > 0 && !upper.cells[column])) return false;
  if (hasNoteKey(upper, context) && !(areAllUnits && count("sure") > 0)) return false;
  if (count("sure") > 0) return true;
  if (lower.blanksAbove > 0 || isTitle(upper, lower, delimiter)) return false;
  // Single letters, as in "V,A" below a list of notes, are as often names.
  if (areAllUnits && continuesList(upper, context) && lower.cells.every(({ length }) => length <= 1)) return undefined;
  if (areAllUnits) return width > 1 || count("word") === 0;

  if (upper.isComment || continuesList(upper, context)) return false;
  if (2 * count("symbol") >= likeness.length || 2 * (count("symbol") + count("word")) > likeness.length) return true;
  const hasDates = upper.cells.some((cell) => /^\d/.test(cell));
  const namesGroups = new Set(upper.cells.slice(0, upper.width)).size < upper.width;
  return width <= noteWidth || upper.width !== lower.width || delimiter === " " || hasDates || namesGroups
    ? false
    : undefined;
}

/** NumPy writes "# a b" above its columns, but "#" may also name a column of row numbers. */
export function uncomment(row: Row, { width }: Columns): Row {
  if (!row.isComment) return row;
  const first = (row.cells[0] as string).replace(commentMark, "");
  if (!first && row.width <= width) return row;
  const cells = [...(first ? [first] : []), ...row.cells.slice(1)];
  return { ...row, cells, width: cells.findLastIndex(Boolean) + 1 };
}

/** Which of the rows of words above the numbers holds the names, and the last of those that describe them. */
export function findNames(words: Row[], context: Context): { names: Row; last: Row } | undefined {
  const { width, delimiter, rows } = context;
  const isNote = (row: Row) =>
    row.width < width &&
    (row.isComment ||
      row.width < noteWidth ||
      hasNoteKey(row, context) ||
      isTitle(row, rows.at(-1) as Row, delimiter) ||
      (2 * row.width <= width && (delimiter === " " || words.length > 1 || rows[0]?.number !== row.number)));
  const all = words.map((row) => uncomment(row, context)).filter((row) => hasWordsForNumbers(row, context));
  const possible = all.filter((row) => !isNote(row));
  const plain = possible.filter((row) => !row.isComment);
  // A comment holds the names only if no other row does.
  const hasPlainNames = plain.some((row) => row.width >= width && !hasNoteKey(row, context) && !isUnits(row, context));
  const candidates = hasPlainNames ? plain : possible;

  while (candidates.length > 1 && isFailedReading(candidates.at(-1) as Row, context)) {
    if ((candidates.at(-2) as Row).width < width) break;
    candidates.pop();
  }
  const last = candidates.pop();
  if (!last) return undefined;
  let names = last;
  for (const upper of candidates.reverse()) {
    const isAbove = isNamesOverUnits(upper, names, context);
    if (isAbove === undefined && names === last)
      throw new AmbiguousCsvError(
        "header",
        `Rows ${upper.number} and ${names.number} could each hold the names. Pass header: ${upper.number} or header: ${names.number}.`,
      );
    if (!isAbove) break;
    names = upper;
  }
  return { names, last };
}

/** Whether a table's first row holds names that are numbers: years, or the 0, 1, 2 that pandas gives by default. */
export function isNumberedHeader([first, ...others]: Row[]): boolean {
  const valuesOf = (row: Row) => row.cells.filter(looksNumeric).map(Number);
  const isSeries = (values: number[]) => {
    const [start = 0, second = 0] = values;
    return (
      second > start && values.every((value, i) => Number.isInteger(value) && value === start + i * (second - start))
    );
  };
  const [next] = others;
  if (!first || !next) return false;
  const values = valuesOf(first);
  // The corner above an index is empty, and the index itself has neither gaps nor fractions.
  const hasCorner = first.cells[0] === "" && others.every((row) => !/^(-?\d*[.,]\d+)?$/.test(row.cells[0] ?? ""));
  if (hasCorner && values.length === first.width - 1 && values.every((value, i) => value === i)) return true;
  if (!isSeries(values) || others.every((row) => isSeries(valuesOf(row)))) return false;
  if (values.every(isYear)) return !others.some((row) => valuesOf(row).some(isYear));
  const isCount = values[0] === 0 && values[1] === 1;
  const areFractions = others.every((row) => !valuesOf(row).some(Number.isInteger));
  if (isCount ? values.length < 3 && !areFractions : values.length < 3 || !areFractions) return false;
  throw new AmbiguousCsvError(
    "header",
    `Row ${first.number} counts upwards, so it could hold names or data. Pass header: true or header: false.`,
  );
}

/** Where spaces part the columns, they may also stand inside the names, as in "Time (s)  Cell voltage". */
export function joinSpacedNames(names: Row, width: number): string[] {
  const line = names.line.trim().replace(commentMark, "");
  const fitting = [/\s{2,}|\t/, /\s+(?![\s[(])/].map((gap) => line.split(gap)).find(({ length }) => length === width);
  if (fitting) return fitting;
  throw new FormatError(
    `Row ${names.number} has ${names.width} words above ${width} columns. Quote the names that have spaces, or pass header: false.`,
  );
}
