import { looksNumeric } from "./numbers.js";
import { commonest, isKeyAndValue, preview, type Row } from "./preview.js";
import { findTable, isHeaded, typicalRows } from "./sections.js";

/** In order of preference: a comma or a space may also stand inside a number. */
const delimiters = ["\t", ";", "|", ",", " "];
/** Decoded text never has this character, so it leaves each line whole. */
const noDelimiter = "\0";
/** A preferred delimiter wins if it splits at least this share of the rows that the best one does. */
const preferredShare = 0.6;

/** The file's first rows as one delimiter splits them. */
export interface Split {
  delimiter: string;
  rows: Row[];
}

interface Candidate extends Split {
  /** The rows of the table that have its usual number of cells. */
  alike: Row[];
  isHeaded: boolean;
}

function tryDelimiter(head: string, delimiter: string, lastNumber: number | undefined): Candidate {
  const rows = preview(head, delimiter, lastNumber);
  const table = findTable(rows);
  if (!table) return { delimiter, rows, alike: [], isHeaded: false };
  const typical = typicalRows(table);
  const count = commonest(typical.map(({ cells }) => cells.length));
  // "1,5" under a heading of one cell is a column of decimal commas, and "1 500" beside "900" is one of thousands.
  const isOneColumn =
    table.words.at(-1)?.cells.length === 1 &&
    typical.every(({ line, numbers }) => numbers === 0 || looksNumeric(line.trim())) &&
    (delimiter === "," || typical.some(({ cells }) => cells.length === 1));
  const splits = delimiter === noDelimiter || (count > 1 && !isOneColumn);
  // Rows of words interrupt a table, so those below its top section count too.
  const below = rows.slice(rows.indexOf(typical[0] as Row));
  // Any sentence has spaces, so with those a row counts only if it has numbers.
  const countsWords = count > 1 && delimiter !== " ";
  const isAlike = (row: Row) => row.cells.length === count && (countsWords ? !row.isComment : row.isData);
  const alike = splits ? below.filter(isAlike) : [];
  return { delimiter, rows, alike, isHeaded: isHeaded(table) };
}

/** Notes may have another delimiter than the table below them, and more rows. */
function isNotesAbove({ alike: notes }: Candidate, { alike: table, isHeaded }: Candidate): boolean {
  const [top] = table;
  if (!top || table.length < 2 || (!isHeaded && table.every(isKeyAndValue))) return false;
  return notes.every((row) => row.number < top.number && isKeyAndValue(row));
}

/** Whether a delimiter parts a row of names as it does the data. A title would have a space after it. */
function splitsNames({ delimiter, rows, alike: [top] }: Candidate): boolean {
  const names = top && rows[rows.indexOf(top) - 1];
  if (!names || names.isData || names.isComment || delimiter === " " || names.line.includes(`${delimiter} `))
    return false;
  return names.cells.length > 1 && names.cells.length === top.cells.length;
}

/** Splits the start of a file by the given delimiter, Excel's "sep=" line, or whatever gives the most rows alike. */
export function split(head: string, given = /^"?sep=(.)/i.exec(head)?.[1]): Split {
  if (given) return { delimiter: given, rows: preview(head, given) };
  const all: Candidate[] = [];
  for (const delimiter of [...delimiters.filter((each) => head.includes(each)), noDelimiter]) {
    // Once one delimiter has found a table, the others need not look further than it did.
    const found = all.find(({ alike }) => !alike.every(isKeyAndValue));
    all.push(tryDelimiter(head, delimiter, found?.rows.at(-1)?.number));
  }
  const candidates = all.filter((one) => one.alike.length > 0 && !all.some((other) => isNotesAbove(one, other)));
  // Previews differ in length, so they are compared on the rows that all of them have.
  const lastShared = Math.min(...candidates.map(({ rows }) => (rows.at(-1) as Row).number));
  const scores = candidates.map(({ alike }) => alike.filter((row) => row.number <= lastShared).length);
  const best = Math.max(...scores);
  const good = candidates.filter((_, index) => (scores[index] as number) >= preferredShare * best);
  const [preferred] = good;
  if (!preferred) return all.at(-1) as Split;
  // Another delimiter may stand inside every cell of a column, as in "red|1". Then it does not part the names.
  const hasUnsplitNames = !preferred.isHeaded && preferred.alike[0] !== preferred.rows[0];
  return (hasUnsplitNames && good.find(splitsNames)) || preferred;
}
