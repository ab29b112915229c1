import { useMemo, useState } from "preact/hooks";
import { Chart } from "../shared/chart.js";
import { Card, ColumnSelect } from "../shared/controls.js";
import type { Held } from "../shared/engine.js";
import { count, percent } from "../shared/format.js";
import { colourAt, colours, type Series } from "../shared/series.js";
import type { Fit, Reduced } from "./fit.js";
import { RankSlider } from "./sliders.js";
import type { Span } from "./span.js";
import type { Curve } from "./study.js";

const layerNames = ["Hidden layer", "Output layer"];
// With more parameters, the weighting functions are shown for one at a time.
const mostFunctionCharts = 2;
const colourCount = Object.keys(colours).length;

const spectrum = (values: number[]) => ({ x: values.map((_, i) => i + 1), y: values });

function FunctionChart({ span, functions }: { span: Span; functions: Curve[] }) {
  const series = functions.map(
    (curve, k): Series => ({ ...curve, name: `w${k + 1}`, style: k < colourCount ? "line" : "dashed" }),
  );
  return <Chart x={{ label: span.name, log: span.log }} y={{ label: "Weight" }} series={series} height={140} />;
}

interface LayerProps {
  fit: Held<Fit>;
  model: Held<Reduced>;
  isStale: boolean;
  layer: number;
  ranks: number[];
  onRanks(ranks: number[]): void;
}

/** One layer's singular values, the sliders that cut them off, and the weighting functions that are left. */
export function LayerRanks({ fit, model, isStale, layer, ranks, onRanks }: LayerProps) {
  const { parameters } = fit;
  const fitted = fit.singularValues[layer] ?? [];
  const kept = model.layers[layer] ?? [];
  const [chosen, setChosen] = useState(0);
  const isReduced = model.size < fit.size;
  const showsAll = parameters.length <= mostFunctionCharts;

  const spectra = useMemo(
    () => [
      ...kept.map(
        ({ singularValues }, axis): Series => ({
          ...spectrum(singularValues),
          name: parameters[axis]?.name,
          style: "line and dots",
        }),
      ),
      ...fitted.map((values, axis): Series => ({ ...spectrum(values), style: "dashed", colour: colourAt(axis) })),
    ],
    [model],
  );
  const functionCharts = useMemo(
    () =>
      kept.map(
        ({ functions }, axis) =>
          (showsAll || axis === chosen) && (
            <FunctionChart key={axis} span={parameters[axis] as Span} functions={functions} />
          ),
      ),
    [model, chosen],
  );

  return (
    <Card title={`${layerNames[layer]}: ranks and weighting functions`} isStale={isStale}>
      <div class="halves" id={`layer-${layer}`}>
        <div>
          <Chart
            x={{ label: "Rank", whole: true }}
            y={{ label: "Singular value", log: true }}
            series={spectra}
            height={190}
          />
          {parameters.map(({ name }, axis) => (
            <RankSlider
              key={axis}
              name={name}
              value={ranks[axis] as number}
              highest={fitted[axis]?.length ?? 1}
              onChange={(rank) => onRanks(ranks.with(axis, rank))}
            />
          ))}
          <p class="hint">
            {isStale
              ? "Reducing…"
              : `${count(model.size)} numbers, ${percent(model.errors.heldOut)} error.${isReduced ? " Dashed: before reducing." : ""}`}
          </p>
        </div>
        <div>
          {!showsAll && (
            <ColumnSelect label="Functions of" names={fit.names.names} value={chosen} onChange={setChosen} />
          )}
          {functionCharts}
        </div>
      </div>
    </Card>
  );
}

export function Tradeoff({ model, tried, isStale }: { model: Held<Reduced>; tried?: Curve; isStale: boolean }) {
  const series = useMemo(
    (): Series[] => [
      { name: "Other ranks", style: "dots", x: tried?.x ?? [], y: tried?.y.map((error) => 100 * error) ?? [] },
      { name: "This model", style: "ring", x: [model.size], y: [100 * model.errors.heldOut] },
    ],
    [model, tried],
  );
  return (
    <Card title="Size against error" isStale={isStale}>
      <Chart x={{ label: "Numbers in the model" }} y={{ label: "Error (%)", log: true }} series={series} height={260} />
    </Card>
  );
}
