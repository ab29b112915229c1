import { colourAt } from "../shared/series.js";
import { pathOf, type Strokes, squareAround } from "../shared/strokes.js";
import type { Sample } from "./lesson.js";

// A motion is drawn in a square of twice this many m/s², which is twice gravity.
const accelerationRange = 20;
// The square around a drawing, over its side.
const roomAround = 1.25;

const isMotion = (sample: Sample): sample is number[][] => typeof sample[0]?.[0] === "number";

function tracesOf(channels: number[][]): Strokes {
  return channels.map((values) =>
    values.map((value, step) => ({ x: accelerationRange * ((2 * step) / (values.length - 1) - 1), y: -value })),
  );
}

export function Thumbnail({ sample }: { sample: Sample }) {
  const strokes = isMotion(sample) ? tracesOf(sample) : sample;
  const { x, y, side } = squareAround(strokes);
  const size = roomAround * side;
  return (
    <svg class="thumbnail" viewBox={`${x - size / 2} ${y - size / 2} ${size} ${size}`} aria-hidden="true">
      {strokes.map((stroke, i) => (
        <path key={i} d={pathOf([stroke])} stroke={isMotion(sample) ? colourAt(i) : "currentColor"} />
      ))}
    </svg>
  );
}
