import uPlot from "uplot";
import { make, rounded } from "./dom.js";

export interface Series {
  /** One without a name stays out of the legend. */
  name?: string;
  x: ArrayLike<number>;
  y: ArrayLike<number>;
  style?: "line" | "dashed" | "dots" | "line and dots" | "ring";
  /** An index into the palette, or −1 for white. Default: the series' own. */
  colour?: number;
}

export interface Axis {
  label: string;
  log?: boolean;
  whole?: boolean;
  /** Default: that of the data. */
  range?: [number, number];
}

interface ChartOptions {
  x: Axis;
  y: Axis;
  height?: number;
  /** Draws behind the series, in the canvas's own pixels. */
  background?: (plot: uPlot) => void;
}

// Okabe and Ito's colours, which stay apart under colour blindness.
const palette = ["#1c86c8", "#e08a00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8c8c8c"];
const dark = matchMedia("(prefers-color-scheme: dark)");
const ink = () => (dark.matches ? "#a3afbf" : "#535e6d");
const faint = () => (dark.matches ? "#2a3340" : "#e8ecf2");
const colourOf = ({ colour }: Series, index: number) =>
  colour === -1 ? "#fff" : (palette[(colour ?? index) % palette.length] as string);

function extentOf({ log, range }: Axis, arrays: ArrayLike<number>[]): { min: number; max: number } {
  if (range) return { min: range[0], max: range[1] };
  const values = arrays
    .flatMap((array) => Array.from(array, (value) => (log ? Math.log10(value) : value)))
    .filter(Number.isFinite);
  const [low, high] =
    values.length > 0 ? [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))] : [0, 1];
  const margin = 0.04 * (high - low) || 0.5;
  return log
    ? { min: 10 ** (low - margin), max: 10 ** (high + margin) }
    : { min: low === 0 ? 0 : low - margin, max: high + margin };
}

function logTicks(min: number, max: number): number[] {
  const decades = Math.log10(max / min);
  const digits = decades > 2.5 ? [1] : decades > 0.8 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 7];
  const powers = Array.from({ length: Math.ceil(decades) + 2 }, (_, i) => Math.floor(Math.log10(min)) + i).filter(
    (power) => power % Math.ceil(decades / 7) === 0,
  );
  return powers
    .flatMap((power) => digits.map((digit) => digit * 10 ** power))
    .filter((tick) => tick >= min && tick <= max);
}

/** uPlot draws the axes and scales. The series are drawn here, because each has its own x, which need not rise. */
export class Chart {
  readonly plot: uPlot;
  readonly #legend = make("ul", { className: "legend" });
  #series: Series[] = [];

  constructor(container: HTMLElement, options: ChartOptions) {
    const { x, y, height = 240, background } = options;
    const axis = ({ label, log, whole }: Axis): uPlot.Axis => ({
      label,
      labelSize: 20,
      labelFont: "12px system-ui",
      font: "12px system-ui",
      stroke: ink,
      grid: { stroke: faint, width: 1 },
      ticks: { show: false },
      values: (_, ticks) =>
        ticks.map((tick) => (tick && Math.abs(tick) < 1e-3 ? tick.toExponential(0) : rounded(tick))),
      ...(whole && { incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000] }),
      ...(log && { splits: (_, __, min, max) => logTicks(min, max), filter: (_, ticks) => ticks }),
    });
    const scale = (of: Axis, key: "x" | "y"): uPlot.Scale => ({
      time: false,
      distr: of.log ? 3 : 1,
      range: () => {
        const { min, max } = extentOf(
          of,
          this.#series.map((series) => series[key]),
        );
        return [min, max];
      },
    });
    const figure = make("div", { role: "img", ariaLabel: `${y.label} against ${x.label}` });
    container.replaceChildren(figure, this.#legend);
    this.plot = new uPlot(
      {
        width: container.clientWidth || 300,
        height,
        padding: [8, 12, 0, 0],
        legend: { show: false },
        cursor: { show: false },
        scales: { x: scale(x, "x"), y: scale(y, "y") },
        axes: [
          { ...axis(x), size: 24 },
          { ...axis(y), size: 46 },
        ],
        series: [{}, { paths: () => null, points: { show: false } }],
        hooks: { draw: [(plot) => background?.(plot), () => this.#draw()] },
      },
      [[1], [1]],
      figure,
    );
    new ResizeObserver(() => figure.clientWidth && this.plot.setSize({ width: figure.clientWidth, height })).observe(
      figure,
    );
    dark.addEventListener("change", () => this.plot.redraw());
  }

  show(series: Series[]): void {
    this.#series = series;
    // New data makes uPlot ask for the ranges again, and redraw.
    this.plot.setData([[1], [1]]);
    const entries = series.flatMap((each, index) => {
      const swatch = make("span");
      swatch.style.borderTop = `3px ${each.style === "dashed" ? "dashed" : each.style === "dots" ? "dotted" : "solid"} ${colourOf(each, index)}`;
      return each.name ? [make("li", {}, swatch, each.name)] : [];
    });
    this.#legend.replaceChildren(...entries);
  }

  #draw(): void {
    const { ctx: context, bbox } = this.plot;
    const unit = devicePixelRatio;
    context.save();
    context.beginPath();
    context.rect(bbox.left - 10 * unit, bbox.top - 10 * unit, bbox.width + 20 * unit, bbox.height + 20 * unit);
    context.clip();
    for (const [index, series] of this.#series.entries()) {
      const { style = "line" } = series;
      const points = Array.from(
        series.x,
        (x, i) => [this.plot.valToPos(x, "x", true), this.plot.valToPos(series.y[i] as number, "y", true)] as const,
      );
      context.strokeStyle = context.fillStyle = colourOf(series, index);
      context.lineWidth = (style === "ring" ? 3 : 2) * unit;
      context.lineJoin = "round";
      context.setLineDash(style === "dashed" ? [6 * unit, 5 * unit] : []);
      context.beginPath();
      if (style !== "dots" && style !== "ring") for (const [x, y] of points) context.lineTo(x, y);
      context.stroke();
      for (const [x, y] of style === "line" || style === "dashed" ? [] : points) {
        context.beginPath();
        context.arc(x, y, (style === "ring" ? 8 : 3) * unit, 0, 2 * Math.PI);
        if (style === "ring") context.stroke();
        else context.fill();
      }
    }
    context.restore();
  }
}
