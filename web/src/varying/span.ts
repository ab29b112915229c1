import type { ColumnRange, Transform } from "modenet";
import { digitsFor } from "../shared/format.js";
import { clamp } from "../shared/numbers.js";

/** The measured range of a parameter or an input. */
export interface Span {
  name: string;
  low: number;
  high: number;
  /** Whether its sliders and axes are logarithmic. */
  log: boolean;
}

// A narrower range reads well on a linear axis, whatever transform the model gave it.
const widestLinearRatio = 20;
// The digits that survive a model's transform and its inverse.
const exactDigits = 13;
const sliderSteps = 1000;

export function spanOf(name: string, range: ColumnRange, transform: Transform | undefined): Span {
  const [low, high] = [range.low, range.high].map((end) => Number(end.toPrecision(exactDigits))) as [number, number];
  return { name, low, high, log: transform !== "none" && low > 0 && high > widestLinearRatio * low };
}

/** Where a value lies in its span, from 0 to 1. */
export function shareOf({ low, high, log }: Span, value: number): number {
  if (low === high) return 0;
  return log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
}

export const valueAt = ({ low, high, log }: Span, share: number) =>
  log ? low * (high / low) ** share : low + share * (high - low);

/** The same, within the span, and with no more digits than a slider can set. */
export function roundValueAt(span: Span, share: number): number {
  const value = valueAt(span, share);
  const step = valueAt(span, share + 1 / sliderSteps) - value;
  const isEnd = share <= 0 || share >= 1;
  const short = Math.abs(value) < step ? 0 : Number(value.toPrecision(digitsFor(value, 10 * step) + 1));
  return clamp(isEnd ? valueAt(span, Math.round(share)) : short, span.low, span.high);
}

/** Between two points, with each coordinate as a share of its span. */
export const distance = (spans: Span[], a: number[], b: number[]) =>
  Math.hypot(...spans.map((span, i) => shareOf(span, a[i] as number) - shareOf(span, b[i] as number)));
