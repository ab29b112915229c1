import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { type Axis, axisOptions, darkMode, rangeOf } from "./axes.js";
import { colourAt, drawSeries, type Series } from "./series.js";

interface ChartProps {
  id?: string;
  x: Axis;
  y: Axis;
  series: Series[];
  height?: number;
  /** Stretched behind the series, with its outer pixels' centres on the plot's edges. */
  backdrop?: HTMLCanvasElement;
  /** Called with the place of a pointer that presses or drags. */
  onDrag?(x: number, y: number): void;
}

function newPlot(container: HTMLElement, latest: { current: ChartProps }): uPlot {
  const { x, y, height = 240, onDrag } = latest.current;
  const width = container.clientWidth || 300;
  const scale = (side: "x" | "y"): uPlot.Scale => ({
    time: false,
    distr: latest.current[side].log ? 3 : 1,
    range() {
      const inside = latest.current.series.filter(({ style }) => style !== "crosses");
      const values = inside.flatMap((series) => (side === "x" ? series.x : series.y.concat(series.upper ?? [])));
      return rangeOf(latest.current[side], values);
    },
  });
  function draw(plot: uPlot): void {
    const { backdrop, series } = latest.current;
    const { left, top, width, height } = plot.bbox;
    if (backdrop)
      plot.ctx.drawImage(backdrop, 0.5, 0.5, backdrop.width - 1, backdrop.height - 1 || 0.1, left, top, width, height);
    for (const [i, each] of series.entries()) drawSeries(plot, each, each.colour ?? colourAt(i));
  }
  const plot = new uPlot(
    {
      width,
      height,
      padding: [10, 20, 0, y.label ? 0 : 20],
      legend: { show: false },
      cursor: { show: false },
      scales: { x: scale("x"), y: scale("y") },
      axes: [axisOptions(x, "x", width), axisOptions(y, "y", height)],
      series: [{}, { paths: () => null, points: { show: false } }],
      hooks: { draw: [draw] },
    },
    [[1], [1]],
    container,
  );
  if (onDrag) {
    const { over } = plot;
    const drag = ({ offsetX, offsetY }: PointerEvent) =>
      latest.current.onDrag?.(plot.posToVal(offsetX, "x"), plot.posToVal(offsetY, "y"));
    over.classList.add("draggable");
    over.onpointerdown = (event) => {
      if (!event.isPrimary) return;
      over.setPointerCapture(event.pointerId);
      drag(event);
    };
    over.onpointermove = (event) => event.isPrimary && over.hasPointerCapture(event.pointerId) && drag(event);
  }
  return plot;
}

export function Swatch({ colour, style = "line" }: Pick<Series, "colour" | "style">) {
  return <span class="swatch" data-style={style} style={{ color: colour }} />;
}

/** uPlot draws the axes and the grid. */
export function Chart(props: ChartProps) {
  const { id, x, y, series, backdrop, height = 240 } = props;
  const container = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const element = container.current as HTMLElement;
    // Each chart is made in a task of its own, since a dozen in one would hold up the page.
    const making = setTimeout(() => {
      plot.current = newPlot(element, latest);
    });
    const resizing = new ResizeObserver(() => {
      const width = element.clientWidth;
      if (width > 0 && width !== plot.current?.width) plot.current?.setSize({ width, height });
    });
    const redraw = () => plot.current?.redraw();
    resizing.observe(element);
    darkMode.addEventListener("change", redraw);
    return () => {
      clearTimeout(making);
      resizing.disconnect();
      darkMode.removeEventListener("change", redraw);
      plot.current?.destroy();
      plot.current = null;
    };
  }, [JSON.stringify([x, y, height])]);

  // New data makes uPlot ask for the ranges again, and redraw.
  useLayoutEffect(() => plot.current?.setData([[1], [1]]), [series, backdrop]);

  return (
    <div id={id} class="chart">
      <div
        ref={container}
        style={{ height: `${height}px` }}
        role="img"
        aria-label={y.label ? `${y.label} against ${x.label}` : x.label}
      />
      <ul class="legend">
        {series.map(
          ({ name, colour, style }, i) =>
            name && (
              <li key={name}>
                <Swatch colour={colour ?? colourAt(i)} style={style} />
                {name}
              </li>
            ),
        )}
      </ul>
    </div>
  );
}
