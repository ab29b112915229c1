import type uPlot from "uplot";
import { clamp } from "./numbers.js";

export interface Series {
  /** One without a name stays out of the legend. */
  name?: string;
  x: number[];
  /** A line has a gap where this is NaN. */
  y: number[];
  /** Crosses do not widen the axes: one that lies outside them is drawn at the edge. */
  style?: "line" | "dashed" | "dots" | "line and dots" | "ring" | "crosses" | "band";
  /** A band reaches from `y` to this. */
  upper?: number[];
  /** Default: the palette's colour for the series' place. */
  colour?: string;
  /** A colour for the inside of each dot. */
  fills?: string[];
}

/** Okabe and Ito's colours, which stay apart under colour blindness. */
export const colours = {
  blue: "#1c86c8",
  orange: "#e08a00",
  green: "#009e73",
  pink: "#cc79a7",
  red: "#d55e00",
  sky: "#56b4e9",
  grey: "#8c8c8c",
};
const palette = Object.values(colours);
export const colourAt = (index: number) => palette[index % palette.length] as string;

export const outlierMarks = { name: "Outliers, left out", style: "crosses", colour: colours.red } as const;

// In CSS pixels.
const radii = { dot: 3, crowdedDot: 1.5, filledDot: 4.5, ring: 8, cross: 5 };
const overhang = 10;

// More dots than this would hide each other at their usual size.
const mostLargeDots = 150;
const bandOpacity = 0.22;

type Position = [x: number, y: number];

function drawMarks({ ctx, bbox }: uPlot, { style, fills }: Series, points: Position[]): void {
  const unit = devicePixelRatio;
  const dot = points.length > mostLargeDots ? radii.crowdedDot : fills ? radii.filledDot : radii.dot;
  if (fills) ctx.lineWidth = unit;
  for (const [i, [x, y]] of points.entries()) {
    ctx.beginPath();
    if (style === "crosses") {
      const arm = radii.cross * unit;
      const [across, down] = [clamp(x, bbox.left, bbox.left + bbox.width), clamp(y, bbox.top, bbox.top + bbox.height)];
      for (const side of [-arm, arm]) {
        ctx.moveTo(across - side, down - arm);
        ctx.lineTo(across + side, down + arm);
      }
    } else ctx.arc(x, y, (style === "ring" ? radii.ring : dot) * unit, 0, 2 * Math.PI);
    const isOutline = style === "ring" || style === "crosses";
    if (fills) ctx.fillStyle = fills[i] as string;
    if (!isOutline) ctx.fill();
    if (isOutline || fills) ctx.stroke();
  }
}

function trace(context: CanvasRenderingContext2D, points: Position[]): void {
  context.beginPath();
  for (const [i, [x, y]] of points.entries()) {
    if (Number.isFinite(points[i - 1]?.[1])) context.lineTo(x, y);
    else context.moveTo(x, y);
  }
}

/** uPlot's own series share one rising x, and these need not. */
export function drawSeries(plot: uPlot, series: Series, colour: string): void {
  const { ctx: context, bbox } = plot;
  const { style = "line" } = series;
  const unit = devicePixelRatio;
  const positionsOf = (ys: number[]) =>
    ys.map((y, i): Position => [plot.valToPos(series.x[i] as number, "x", true), plot.valToPos(y, "y", true)]);
  const points = positionsOf(series.y);

  context.save();
  const margin = style === "band" ? 0 : overhang * unit;
  context.beginPath();
  context.rect(bbox.left - margin, bbox.top - margin, bbox.width + 2 * margin, bbox.height + 2 * margin);
  context.clip();
  context.strokeStyle = context.fillStyle = colour;
  context.lineWidth = (style === "ring" ? 3 : 2) * unit;
  context.lineJoin = "round";
  context.setLineDash(style === "dashed" ? [6 * unit, 5 * unit] : []);
  if (style === "band") {
    context.globalAlpha = bandOpacity;
    trace(context, [...points, ...positionsOf(series.upper ?? []).reverse()]);
    context.fill();
  }
  if (["line", "dashed", "line and dots"].includes(style)) {
    trace(context, points);
    context.stroke();
  }
  if (["dots", "line and dots", "ring", "crosses"].includes(style)) drawMarks(plot, series, points);
  context.restore();
}
