import type { Point } from "modenet";
import { extentOf } from "./numbers.js";

export type Strokes = Point[][];

/** The width and height of the pad, in the units of its strokes. */
export const padSize = 280;

/** As SVG and `Path2D` take them. The first point comes twice, so that a tap leaves a dot. */
export const pathOf = (strokes: Strokes) =>
  strokes.map((stroke) => `M${[...stroke.slice(0, 1), ...stroke].map(({ x, y }) => `${x} ${y}`).join("L")}`).join("");

/** The centre and the side of the smallest square around the strokes. */
export function squareAround(strokes: Strokes): Point & { side: number } {
  const [left, right] = extentOf(strokes.flat().map(({ x }) => x));
  const [top, bottom] = extentOf(strokes.flat().map(({ y }) => y));
  return { x: (left + right) / 2, y: (top + bottom) / 2, side: Math.max(right - left, bottom - top) };
}

/** The strokes with the one that is being drawn: a stroke of one point is new, and a longer one replaces the last. */
export const grown = (strokes: Strokes, stroke: Point[]) => [
  ...(stroke.length > 1 ? strokes.slice(0, -1) : strokes),
  stroke,
];
