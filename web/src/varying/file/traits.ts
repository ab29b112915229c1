import { extentOf, mean, standardDeviation } from "../../shared/numbers.js";

// A setting's values each come at least so many times, on average. Rounded readings do too, in a long file, so a
// setting also has at most so many times the root of the rows.
const timesRepeated = 3;
const rootsOfRows = 4;
// Set points leave most of their range empty, in gaps of at least so much of it.
const emptyShare = 0.75;
const leastGap = 0.05;
// A sweep goes one way in at least this share of its steps, and jumps back for the rest.
const sweepShare = 0.7;
// From row to row, a series moves on average by less than this share of its spread. Unrelated rows move by 1.1 times it.
const smoothShare = 0.7;

// A capital T is more often a temperature.
const timeName = /^t(?![a-z])|^(?:[tT]ime|TIME|[dD]ate|[sS]econds|[eE]lapsed)/;

function repeats(all: number[]): boolean {
  const values = all.filter(Number.isFinite);
  return new Set(values).size <= Math.min(values.length / timesRepeated, rootsOfRows * Math.sqrt(values.length));
}

/** If the values crowd around a few set points, each becomes the lowest of its crowd. */
function withoutJitter(values: number[]): number[] {
  const sorted = Float64Array.from(values.filter(Number.isFinite)).sort();
  const range = (sorted.at(-1) as number) - (sorted[0] as number);
  const gapBefore = (i: number) => (sorted[i] as number) - (sorted[i - 1] as number);
  const starts = [...sorted.keys()].filter((i) => gapBefore(i) > leastGap * range);
  const sizes = [...starts, sorted.length].map((end, k) => end - (starts[k - 1] ?? 0));
  const empty = starts.reduce((sum, i) => sum + gapBefore(i), 0);
  if (!(empty > emptyShare * range) || Math.min(...sizes) < timesRepeated) return values;
  const levels = [0, ...starts].map((i) => sorted[i] as number);
  return values.map((value) => levels.findLast((level) => level <= value) ?? Number.NaN);
}

/** What a column's values tell of its role. */
export function traitsOf(name: string, measured: number[], index: number) {
  const all = repeats(measured) ? measured : withoutJitter(measured);
  const values = all.filter(Number.isFinite);
  const steps = values.slice(1).map((value, i) => value - (values[i] as number));
  const share = (test: (step: number) => boolean) => mean(steps.map((step) => Number(test(step))));
  const [rising, falling] = [share((step) => step > 0), share((step) => step < 0)];
  const [low, high] = extentOf(values);
  const distinct = new Set(values).size;
  const jumpsBack = steps.some((step) => (rising > falling ? -step : step) > (high - low) / 2);
  return {
    ...{ name, index, distinct, values: all },
    repeats: repeats(all),
    changes: rising + falling,
    isTime: timeName.test(name),
    isClock: rising >= sweepShare && falling === 0,
    isRowNumber: index === 0 && share((step) => step === 1) === 1,
    isSweep: Math.max(rising, falling) >= sweepShare && jumpsBack,
    isSmooth: mean(steps.map(Math.abs)) < smoothShare * standardDeviation(values),
  };
}
export type Column = ReturnType<typeof traitsOf>;
