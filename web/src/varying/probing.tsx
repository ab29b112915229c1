import { Chart } from "../shared/chart.js";
import { Alert, Card, ColumnSelect } from "../shared/controls.js";
import type { Held } from "../shared/engine.js";
import { digitsFor, percent, rounded } from "../shared/format.js";
import { useAnswer } from "../shared/requests.js";
import { colours, outlierMarks, type Series } from "../shared/series.js";
import type { Fit, Reduced } from "./fit.js";
import { Plane } from "./plane.js";
import { ValueSlider } from "./sliders.js";
import type { Probe, Response } from "./study.js";

function seriesOf({ model, interval, point, dots, outliers, areDotsHere }: Response, isSimulated: boolean): Series[] {
  const measured = areDotsHere ? "Measured here" : "Measured nearby";
  const all: (Series | undefined)[] = [
    interval && { ...interval, name: "95% interval", style: "band", colour: colours.blue },
    { ...model, name: "Model", colour: colours.blue },
    {
      ...dots,
      name: isSimulated ? "True system" : measured,
      style: "dots",
      colour: areDotsHere ? colours.orange : colours.grey,
    },
    point && { x: [point.x], y: [point.value], style: "ring", colour: colours.blue },
    outliers && { ...outliers, ...outlierMarks },
  ];
  return all.filter((series): series is Series => Boolean(series?.x.length));
}

/** With one more digit than the interval leaves certain. */
function inWords({ value, low, high }: NonNullable<Response["point"]>): string {
  const text = (each: number) => rounded(each, digitsFor(each, (high - low) / 10));
  return `${text(value)} (${text(low)} to ${text(high)})`;
}

interface ProbingProps {
  fit: Held<Fit>;
  model: Held<Reduced>;
  isStale: boolean;
  isSimulated: boolean;
  probe: Probe;
  onProbe(probe: Partial<Probe>): void;
}

/** The map on which an operating point is chosen, and the model's response there. */
export function Probing({ fit, model, isStale, isSimulated, probe, onProbe }: ProbingProps) {
  const { parameters, inputs, names } = fit;
  const { at, across, output } = probe;
  const spans = [...parameters, ...inputs];
  const mapped = parameters.slice(0, 2);
  const hasSlider = (column: number) => !isSimulated || column < parameters.length;

  // The map spans its own two parameters and the x axis, so moving along those does not change it.
  const held = at.with(parameters.length + across, 0).slice(mapped.length);
  const map = useAnswer(() => model.remote.map(probe), [model, `${held}`, across, output]);
  const response = useAnswer(
    async () => ({ ...(await model.remote.respond(probe)), of: model }),
    [model, `${at}`, across, output],
  );
  const shown = response.last;
  const nearest = shown?.nearest;
  const places = spans.flatMap(({ name }, i) => (nearest?.[i] !== at[i] ? `${name} ${nearest?.[i]}` : []));

  return (
    <div class="columns">
      <Card title={isSimulated ? "Where it is wrong" : "Where it is unsure"} isStale={isStale || !map.value}>
        <p class="hint">
          {isSimulated
            ? "The colour is the error against the true system, inside the dots too."
            : `The colour is the mean width of the interval of ${names.outputNames[output]}.`}{" "}
          The dots were measured. Drag the ring.
        </p>
        <Plane
          spans={mapped}
          measuredAt={fit.measuredAt}
          map={map.last}
          describe={isSimulated ? percent : (value) => `±${rounded(value, 2)}`}
          point={at.slice(0, mapped.length)}
          onMove={(point) => onProbe({ at: [...point, ...at.slice(point.length)] })}
        />
        <Alert error={map.error} />
      </Card>
      <Card title="Response at that point" isStale={isStale || shown?.of !== model}>
        <div class="toolbar">
          {!isSimulated && (
            <ColumnSelect
              name="output"
              label="Output"
              names={names.outputNames}
              value={output}
              onChange={(output) => onProbe({ output })}
            />
          )}
          <ColumnSelect
            name="across"
            label="On the x axis"
            names={names.inputNames}
            value={across}
            onChange={(across) => onProbe({ across })}
          />
        </div>
        {shown && <Chart id="curve-chart" x={shown.x} y={shown.y} series={seriesOf(shown, isSimulated)} height={260} />}
        <Alert error={response.error} />
        <div id="point">
          {spans.map(
            (span, i) =>
              hasSlider(i) && (
                <ValueSlider
                  key={i}
                  span={span}
                  value={at[i] as number}
                  onChange={(value) => onProbe({ at: at.with(i, value) })}
                />
              ),
          )}
        </div>
        <p id="point-note" class="hint">
          {shown?.error !== undefined && `The error here is ${percent(shown.error)}.`}
          {shown?.point && `${shown.y.label} is ${inWords(shown.point)} at the ring. `}
          {nearest && (
            <>
              {`The nearest measurements are at ${places.join(", ")}. `}
              <button type="button" onClick={() => onProbe({ at: nearest })}>
                Go there
              </button>
            </>
          )}
        </p>
      </Card>
    </div>
  );
}
