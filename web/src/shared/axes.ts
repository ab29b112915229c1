import type uPlot from "uplot";
import { tickLabels } from "./format.js";
import { clamp, extentOf, thinned, times } from "./numbers.js";

export interface Axis {
  /** An axis without one is not drawn. */
  label: string;
  log?: boolean;
  whole?: boolean;
  /** Default: that of the data. */
  range?: [number, number];
}

export const darkMode = matchMedia("(prefers-color-scheme: dark)");

const font = "12px system-ui";
// In CSS pixels.
const characterWidth = 7.5;
const labelGap = 14;
const leastTickSpace = { x: 42, y: 22 };
// A share of the data's extent that is left free at each end.
const margin = 0.04;
// Values that differ by less than this share differ only by rounding.
const rounding = 1e-12;
const mostLogTicks = 7;

export function rangeOf({ log, range }: Axis, values: number[]): [number, number] {
  if (range) return range;
  const extent = extentOf(log ? values.map(Math.log10) : values);
  const [low, high] = extent[0] <= extent[1] ? extent : [0, 1];
  const isFlat = high - low <= rounding * Math.abs(high);
  const free = margin * (isFlat ? Math.abs(high) : high - low) || 0.5;
  return log ? [10 ** (low - free), 10 ** (high + free)] : [low === 0 ? 0 : low - free, high + free];
}

function logTicks(low: number, high: number, most: number): number[] {
  const decades = Math.log10(high / low);
  // Within a narrow range, a logarithm is nearly straight.
  if (high < 2 * low) {
    const step = 10 ** Math.floor(Math.log10(high - low)) / 2;
    const ticks = times(Math.ceil((high - low) / step) + 1, (i) => (Math.ceil(low / step) + i) * step);
    return thinned(ticks, most).filter((tick) => tick <= high);
  }
  const digits = decades > most / 3 ? [1] : decades > 0.8 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 7];
  return times(Math.ceil(decades) + 2, (i) => Math.floor(Math.log10(low)) + i)
    .filter((power) => power % Math.ceil(decades / most) === 0)
    .flatMap((power) => digits.map((digit) => digit * 10 ** power))
    .filter((tick) => tick >= low && tick <= high);
}

const widthOf = (labels: string[]) => characterWidth * Math.max(0, ...labels.map(({ length }) => length)) + labelGap;

/** The options for one of uPlot's axes, of about `length` pixels. It makes room for numbers of any length. */
export function axisOptions({ label, log, whole }: Axis, side: "x" | "y", length: number): uPlot.Axis {
  const room = Math.floor(length / characterWidth);
  const spaceFor = (low: number, high: number) =>
    side === "x" ? Math.max(leastTickSpace.x, widthOf(tickLabels([low, low + (high - low) / 4]))) : leastTickSpace.y;
  return {
    show: label !== "",
    label: label.length > room ? `${label.slice(0, room - 1)}…` : label,
    labelSize: 20,
    labelFont: font,
    font,
    stroke: () => (darkMode.matches ? "#a3afbf" : "#535e6d"),
    grid: { stroke: () => (darkMode.matches ? "#2a3340" : "#e8ecf2"), width: 1 },
    ticks: { show: false },
    size: (_, labels) => (side === "x" ? 24 : Math.max(widthOf(labels ?? []), 40)),
    space: (_, __, low, high) => spaceFor(low, high),
    values: (_, ticks) => tickLabels(ticks),
    ...(whole && { incrs: times(8, (power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat() }),
    ...(log && {
      splits: ({ width }, _, low, high) =>
        logTicks(
          low,
          high,
          side === "x" ? clamp(width / spaceFor(high, 2 * high) - 1.5, 2, mostLogTicks) : mostLogTicks,
        ),
      filter: (_, ticks) => ticks,
    }),
  };
}
