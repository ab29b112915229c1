import type { VaryingModel } from "modenet";

export interface Rows {
  parameters: number[][];
  inputs: number[][];
  outputs: number[][];
}

export interface Curve {
  x: number[];
  y: number[];
}

/** A system to model: a simulated one, whose truth is known everywhere, or a visitor's measurements. */
export interface Study {
  parameterNames: string[];
  /** The choices of what to plot. */
  views: { name: string; x: string; y: string }[];
  data: Rows;
  /** What errors are measured on. */
  check: Rows;
  isSimulated: boolean;
  /** The truth at a point, or the measurements nearest to it. */
  near(p: number[]): Rows;
  curveOf(rows: Rows, view: number): Curve;
}

export const evenly = (low: number, high: number, count: number) =>
  Array.from({ length: count }, (_, i) => low + ((high - low) * i) / (count - 1));

export const combinations = (axes: number[][]) =>
  axes.reduce<number[][]>((all, axis) => all.flatMap((start) => axis.map((value) => [...start, value])), [[]]);

export function toRows({ shape: [count = 0, width = 1], data }: ReturnType<VaryingModel["predict"]>): number[][] {
  return Array.from({ length: count }, (_, i) => [...data.subarray(i * width, (i + 1) * width)]);
}
