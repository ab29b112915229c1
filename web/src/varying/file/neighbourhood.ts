import { extentOf, median, rowOf } from "../../shared/numbers.js";
import { distance, type Span, shareOf } from "../span.js";

// Fewer rows at one place make no curve, so the nearest rows are shown instead.
const fewestInCurve = 3;
const nearestRows = 12;
// As shares of the ranges: a probe this near to some rows is at their place, and a set point jitters by at most so much.
export const samePlace = 0.01;
const widestJitter = 0.1;

/** The radius of the rows around a set point: the widest that is parted from all other rows by more than itself. */
function radiusOf(sorted: Float64Array): number | undefined {
  if (sorted[fewestInCurve - 1] === 0) return 0;
  return sorted.findLast(
    (radius, k) => k >= fewestInCurve - 1 && radius <= widestJitter && (sorted[k + 1] ?? 1) > 2 * radius,
  );
}

/** Finds the rows that were measured near a probe. `columns` are the parameters and then the inputs. */
export function neighbourhoodOf(columns: number[][], spans: Span[], rows: number[]) {
  const shares = spans.map((span, i) => rows.map((row) => shareOf(span, columns[i]?.[row] as number)));
  /** Each row's distance from a place, in all columns but one. */
  function distancesFrom(place: number[], ignored: number): Float64Array {
    const squares = new Float64Array(rows.length);
    for (const [i, span] of spans.entries()) {
      const own = shareOf(span, place[i] as number);
      if (i !== ignored)
        for (const [k, share] of shares[i]?.entries() ?? []) squares[k] = (squares[k] as number) + (share - own) ** 2;
    }
    return squares.map(Math.sqrt);
  }
  return (at: number[], ignored: number) => {
    const fromProbe = distancesFrom(at, ignored);
    const nearest = rowOf(columns, rows[fromProbe.indexOf(extentOf(fromProbe)[0])] as number);
    const fromNearest = distancesFrom(nearest, ignored);
    const sorted = fromNearest.toSorted();
    const radius = radiusOf(sorted);
    const limit = radius ?? (sorted[Math.min(nearestRows, rows.length) - 1] as number);
    const near = rows.filter((_, k) => (fromNearest[k] as number) <= limit);
    const middleOf = (column: number[]) => median(near.map((row) => column[row] as number));
    const place = (radius ? columns.map(middleOf) : nearest).with(ignored, at[ignored] as number);
    return { place, near, isThere: distance(spans, place, at) <= samePlace, isOneCurve: radius !== undefined };
  };
}
