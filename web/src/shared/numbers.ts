import type { Tensor } from "modenet";

export const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));

export const evenly = (low: number, high: number, count: number) =>
  times(count, (i) => low + ((high - low) * i) / (count - 1));

/** Every way to take one value from each axis, with the last axis fastest. */
export const combinations = (axes: number[][]) =>
  axes.reduce<number[][]>((all, axis) => all.flatMap((start) => axis.map((value) => [...start, value])), [[]]);

/** At most so many of the items, spread evenly and with the first among them. */
export const thinned = <Item>(items: Item[], most: number) =>
  items.filter((_, i) => i % Math.ceil(items.length / most) === 0);

export const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

export const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Of an even number of values, the upper of the two in the middle. */
export const median = (values: number[]) => Float64Array.from(values).sort()[values.length >> 1] as number;

export const rootMeanSquare = (values: number[]) => Math.sqrt(mean(values.map((value) => value ** 2)));

export function standardDeviation(values: number[]): number {
  const centre = mean(values);
  return rootMeanSquare(values.map((value) => value - centre));
}

/** The least and the greatest of the finite values. `Math.min(...values)` would overflow the stack on a long column. */
export function extentOf(values: Iterable<number>): [low: number, high: number] {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const value of values) if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return [low, high];
}

export function columnOf({ shape: [count = 0, width = 1], data }: Tensor, column: number): number[] {
  return times(count, (row) => data[row * width + column] as number);
}

export const rowOf = (columns: number[][], row: number) => columns.map((column) => column[row] as number);
