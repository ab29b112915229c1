import type { Body } from "./body.js";
import { type DecimalMark, Kind } from "./numbers.js";

/** Each column's decimal mark. Its own numbers decide, and then those of the numeric columns, if they agree. */
export function findMarks({ counts }: Body, numeric: number[], delimiter: string): (DecimalMark | "unknown")[] {
  const count = (kind: number, column: number) => counts[kind]?.[column] ?? 0;
  const own = Array.from(counts[Kind.point] ?? [], (points, column): DecimalMark | undefined => {
    const commas = count(Kind.comma, column);
    return points + commas === 0 ? undefined : commas > points ? "," : ".";
  });
  const shown = new Set(numeric.flatMap((column) => own[column] ?? []));
  const [shared] = shown.size === 1 ? shown : [];
  // Where commas part the columns, a point is decimal.
  const implied = (column: number) =>
    delimiter === "," && count(Kind.commaOrThousands, column) === 0 ? "." : "unknown";
  return own.map((mark, column) => mark ?? shared ?? implied(column));
}
