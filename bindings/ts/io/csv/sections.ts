import { isMissing, isWord, looksNumeric } from "./numbers.js";
import { commonest, isKeyAndValue, type Row } from "./preview.js";

/** A run of rows with numbers, and the rows without any that stand above it. */
export interface Section {
  words: Row[];
  data: Row[];
}

/** One row of numbers may be a note, such as a serial number and a rate. Two are a table. */
const fewestRows = 2;
/** Settings such as "Gain,1,1" look like labelled rows and often come in pairs, so among notes those need one more. */
const fewestLabelledRows = 3;

export const usualWidth = (rows: Row[]) => commonest(rows.map((row) => row.width));

/** The rows that show a section's columns: without the keyed ones at its top, if all the others start with numbers. */
export function typicalRows({ data }: Section): Row[] {
  const unkeyed = data.slice(data.findLastIndex((row) => row.isKeyed) + 1);
  // A row whose label is missing does not start with a number.
  const numbered = unkeyed.filter(({ cells: [first = ""] }) => !isMissing(first));
  return numbered.length > 0 && unkeyed.length >= Math.min(fewestRows, data.length - 1) ? unkeyed : data;
}

const isKeyed = (section: Section) => typicalRows(section).some((row) => row.isKeyed);

export function isHeaded(section: Section, width = usualWidth(typicalRows(section))): boolean {
  return section.words.some((row) => row.width >= width) && (width > 1 || section.data.length >= fewestRows);
}

/** Whether a section is too much like a table to be skipped as notes. */
function isTable(section: Section, index: number): boolean {
  const rows = section.data.filter((row) => row.width > 1 && !isKeyAndValue(row));
  const unkeyed = rows.filter((row) => !row.isKeyed);
  const fewest = index === 0 && section.words.length === 1 ? fewestRows : fewestLabelledRows;
  return unkeyed.length >= fewestRows || (rows.length >= fewest && isHeaded(section));
}

/** Whether the words between two sections are only faulty or repeated rows of one table. */
function continues(upper: Section, lower: Section): boolean {
  const width = usualWidth(typicalRows(lower));
  if (upper.words.some((row) => row.width >= width && lower.words.some(({ line }) => line === row.line))) return true;
  if (upper.data.every((row) => row.isKeyed) && !isKeyed(lower)) return false;
  if (isHeaded(lower) && lower.words.some((row) => row.blanksAbove > 0)) return false;
  if (usualWidth(upper.data) > width && isHeaded(lower)) return false;
  return isHeaded(upper, width) || (!isKeyed(upper) && usualWidth(upper.data) === width);
}

function splitIntoSections(rows: Row[]): Section[] {
  const sections: Section[] = [];
  let words: Row[] = [];
  for (const row of rows) {
    const last = sections.at(-1);
    if (!row.isData) words.push(row);
    else if (last && !startsSection(words, last, row)) last.data.push(row);
    else sections.push({ words, data: [row] });
    if (row.isData) words = [];
  }
  return sections;
}

/** Whether the words between a section and the next row of data could hold names for that row. */
function startsSection(words: Row[], { data }: Section, next: Row): boolean {
  if (words.length === 0) return false;
  // A comment does not interrupt a table, but between notes and numbers it may hold the names.
  if (!next.isKeyed && !isMissing(next.cells[0] ?? "") && data.every((row) => row.isKeyed)) return true;
  // A row that only lacks its numbers has no word where the rows around it have one.
  const around = [data.findLast((row) => row.numbers > 0) ?? next, next];
  const isIncomplete = ({ cells }: Row) =>
    around.every((row) => row.cells.length === next.cells.length) &&
    !cells.some((cell, column) => isWord(cell) && around.some((row) => looksNumeric(row.cells[column] ?? "")));
  return !words.every((row) => row.isComment || isIncomplete(row));
}

/** The top of the table: the first section that cannot be notes, or else the last with names above it. */
export function findTable(rows: Row[]): Section | undefined {
  const sections = splitIntoSections(rows);
  let table =
    sections.find(isTable) ??
    sections.findLast((section) => isHeaded(section)) ??
    sections.reduce<Section | undefined>((a, b) => (a && a.data.length > b.data.length ? a : b), undefined);
  if (!table) return undefined;
  for (const upper of sections.slice(0, sections.indexOf(table)).reverse()) {
    if (!continues(upper, table)) break;
    table = { words: upper.words, data: [...upper.data, ...table.data] };
  }
  return table;
}
