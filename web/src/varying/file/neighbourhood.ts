import { extentOf, rowOf } from "../../shared/numbers.js";
import { type Span, shareOf } from "../span.js";

// Fewer rows at one place make no curve, so the nearest rows are shown instead.
const fewestInCurve = 3;
const nearestRows = 12;
// As a share of the ranges: rows this near count as measured at the same place, as a set point jitters.
export const samePlace = 0.01;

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
    const [gap] = extentOf(fromProbe);
    const place = rowOf(columns, rows[fromProbe.indexOf(gap)] as number).with(ignored, at[ignored] as number);
    const fromPlace = distancesFrom(place, ignored);
    const within = (limit: number) => rows.filter((_, k) => (fromPlace[k] as number) <= limit);
    const curve = [0, samePlace].map(within).find(({ length }) => length >= fewestInCurve);
    const near = curve ?? within(fromPlace.toSorted()[Math.min(nearestRows, rows.length) - 1] as number);
    return { place, near, isThere: gap <= samePlace, isOneCurve: Boolean(curve) };
  };
}
