import type { Tensor } from "modenet";
import { Chart, type Series } from "../shared/chart.js";
import { byId, make, rounded } from "../shared/dom.js";
import { colourScale, paint } from "../shared/heatmap.js";

// In percent, on a log scale that is the same for every model, so that colours can be compared.
const errorRange = [0.001, 100] as const;

/** The first two parameters: the map of the error, the measured points, and the point that is dragged. */
export class Plane {
  readonly #chart: Chart;
  readonly #map = make("canvas", { width: 1, height: 1 });
  readonly #measured: Series;
  #point: number[] = [];

  constructor(names: string[], grid: number[][], measuredAt: number[][], onDrag: (x: number, y: number) => void) {
    const axis = (index: number) => {
      const [low = 0, high = 0] = [grid[index]?.[0], grid[index]?.at(-1)];
      return { label: names[index] ?? "", range: (low < high ? [low, high] : [low - 1, low + 1]) as [number, number] };
    };
    this.#measured = {
      x: measuredAt.map(([x = 0]) => x),
      y: measuredAt.map(([, y = 0]) => y),
      style: "dots",
      colour: -1,
    };
    this.#chart = new Chart(byId("plane"), {
      x: axis(0),
      y: axis(1),
      height: 280,
      // The map's values lie at its pixels' centres.
      background: ({ ctx, bbox }) =>
        ctx.drawImage(
          this.#map,
          0.5,
          0.5,
          this.#map.width - 1,
          Math.max(this.#map.height - 1, 0.01),
          bbox.left,
          bbox.top,
          bbox.width,
          bbox.height,
        ),
    });
    byId("error-scale").replaceChildren(
      colourScale("rising", `Error: ${rounded(errorRange[0])}%`, `${errorRange[1]}% (log scale)`),
    );

    const { plot } = this.#chart;
    const drag = ({ offsetX, offsetY }: PointerEvent) =>
      onDrag(plot.posToVal(offsetX, "x"), plot.posToVal(offsetY, "y"));
    Object.assign(plot.over.style, { touchAction: "none", cursor: "crosshair" });
    plot.over.onpointerdown = (event) => {
      plot.over.setPointerCapture(event.pointerId);
      drag(event);
    };
    plot.over.onpointermove = (event) => plot.over.hasPointerCapture(event.pointerId) && drag(event);
  }

  showErrors({ shape, data }: Tensor): void {
    const logPercent = (share: number) => Math.log10(100 * share);
    paint(this.#map, { shape, data: Float64Array.from(data, logPercent) }, "rising", [
      Math.log10(errorRange[0]),
      Math.log10(errorRange[1]),
    ]);
    this.showPoint(this.#point);
  }

  showPoint(point: number[]): void {
    this.#point = point;
    this.#chart.show([this.#measured, { x: [point[0] ?? 0], y: [point[1] ?? 0], style: "ring", colour: 1 }]);
  }
}
