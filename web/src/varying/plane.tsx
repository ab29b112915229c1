import { useMemo } from "preact/hooks";
import type { Axis } from "../shared/axes.js";
import { Chart } from "../shared/chart.js";
import { type Colouring, ColourScale, colourOf, paint } from "../shared/heatmap.js";
import { colours, type Series } from "../shared/series.js";
import { distance, roundValueAt, type Span, shareOf } from "./span.js";
import type { ErrorMap } from "./study.js";

// A pointer this near to a measured point, as a share of the map, is taken to mean that point.
const snapDistance = 0.03;

function axisOf(span: Span | undefined): Axis {
  if (!span) return { label: "", range: [-1, 1] };
  const { name, low, high, log } = span;
  return { label: name, log, range: low < high ? [low, high] : [low - 1, low + 1] };
}

interface PlaneProps {
  /** The first one or two parameters. */
  spans: Span[];
  measuredAt: number[][];
  map: ErrorMap | undefined;
  /** Words for a value of the map. */
  describe(value: number): string;
  point: number[];
  onMove(point: number[]): void;
}

/** The map, the measured points on it, and the point that is dragged. Its colours are on a log scale. */
export function Plane({ spans, measuredAt, map, describe, point, onMove }: PlaneProps) {
  const { backdrop, fills } = useMemo(() => {
    if (!map) return {};
    const colouring: Required<Colouring> = {
      palette: "rising",
      range: [Math.log(map.range[0]), Math.log(map.range[1])],
    };
    const logs = { ...map.values, data: map.values.data.map(Math.log) };
    return {
      backdrop: paint(document.createElement("canvas"), logs, colouring),
      fills: map.atPoints?.map((value) => `${colourOf(Math.log(value), colouring)}`),
    };
  }, [map]);

  const placed = (places: number[][]) => ({ x: places.map(([x = 0]) => x), y: places.map(([, y = 0]) => y) });
  const series: Series[] = [
    { ...placed(measuredAt), style: "dots", colour: map ? "#fff" : colours.grey, fills },
    { ...placed([point]), style: "ring", colour: colours.red },
  ];

  function drag(...pointer: number[]): void {
    const free = spans.map((span, axis) => roundValueAt(span, shareOf(span, pointer[axis] as number)));
    const nearer = (a: number[], b: number[]) => (distance(spans, a, free) <= distance(spans, b, free) ? a : b);
    const nearest = measuredAt.reduce(nearer);
    onMove(distance(spans, nearest, free) < snapDistance ? nearest : free);
  }

  return (
    <>
      <Chart
        id="plane"
        x={axisOf(spans[0])}
        y={axisOf(spans[1])}
        height={spans.length > 1 ? 280 : 110}
        onDrag={drag}
        {...{ series, backdrop }}
      />
      {map && (
        <ColourScale palette="rising" low={describe(map.range[0])} high={`${describe(map.range[1])}, log scale`} />
      )}
    </>
  );
}
