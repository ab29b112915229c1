import { useEffect, useState } from "preact/hooks";
import { numberWithin, oneOf, type ViewProps } from "../shared/address.js";
import { Chart } from "../shared/chart.js";
import { Alert, Card, Figure, Select } from "../shared/controls.js";
import { Code } from "../shared/downloads.js";
import { engine } from "../shared/engine.js";
import { rounded } from "../shared/format.js";
import { type Colouring, ColourScale, Picture } from "../shared/heatmap.js";
import { useAnswer } from "../shared/requests.js";
import { literal } from "../shared/snippets.js";
import { type Rule, rules } from "./rules.js";

const ruleNames: Record<Rule, string> = { smoothed: "Smoothed", optimal: "Optimal", plain: "Plain" };
const noiseLimits = { min: 0, max: 0.3 };
const usualNoise = 0.1;
const frameMs = 15;
// In standard deviations of the field.
const fieldRange = 2.5;
const colouring: Colouring = { palette: "signed", range: [-fieldRange, fieldRange] };

const codeFor = (rule: Rule) => `const model = new BilinearModel(${literal({ input: [20, 20], ...rules[rule] })});
const forecast = model.predict(frame);
model.update(frame, nextFrame);`;

export function TrackingView({ query, change, isShown }: ViewProps) {
  const noise = numberWithin(query.noise, noiseLimits.min, noiseLimits.max) ?? usualNoise;
  const shownRule = oneOf(query.rule, ruleNames);
  const [isPaused, setPaused] = useState(matchMedia("(prefers-reduced-motion: reduce)").matches);

  const started = useAnswer(() => engine.tracking.start(), []);
  const world = started.value;
  const [asked, setAsked] = useState(1);
  const stepped = useAnswer(async () => world?.step(noise), [world, asked]);
  const frame = stepped.last;

  useEffect(() => {
    if (!frame || isPaused || !isShown) return;
    // An animation frame never comes in a hidden tab, so the field rests there.
    const timer = setTimeout(() => requestAnimationFrame(() => setAsked(frame.count + 1)), frameMs);
    return () => clearTimeout(timer);
  }, [frame, isPaused, isShown]);

  function turn(): void {
    setPaused(false);
    world?.turn();
  }

  const shown = frame?.results.find(({ rule }) => rule === shownRule);
  const curves = frame?.results.map(({ rule, errors }) => ({
    name: ruleNames[rule],
    x: errors.map((_, i) => frame.count - errors.length + 1 + i),
    y: errors,
  }));
  return (
    <>
      <h2>Learn from every frame, with no rate to tune</h2>
      <p class="lead">
        A simulated field drifts with the wind, and a model Y = A·X·B forecasts each frame from the last, learning as it
        goes. Change the system, which turns the wind, and watch three rules recover: the plain gradient, the optimal
        step, and the smoothed step that filters out the noise.
      </p>
      <div class="card toolbar">
        <button type="button" class="primary" onClick={turn}>
          Change the system
        </button>
        <button type="button" id="pause" onClick={() => setPaused(!isPaused)}>
          {isPaused ? "Play" : "Pause"}
        </button>
        <label class="field">
          Sensor noise
          <input
            name="noise"
            type="range"
            {...noiseLimits}
            step={0.01}
            value={noise}
            onInput={({ currentTarget }) => change({ noise: currentTarget.value })}
          />
        </label>
        <Select
          name="rule"
          label="Forecast by"
          options={ruleNames}
          value={shownRule}
          onChange={(rule) => change({ rule })}
        />
      </div>
      <Alert error={started.error ?? stepped.error} />
      <div class="columns">
        <Card title="The next frame">
          {frame && shown && (
            <div id="fields">
              <Picture caption="Truth" values={frame.truth} {...colouring} />
              <Picture caption="Forecast" values={shown.forecast} {...colouring} />
              <Picture caption="Error" values={shown.miss} {...colouring} />
            </div>
          )}
          <ColourScale palette="signed" low={`−${fieldRange}`} high={`+${fieldRange} standard deviations`} />
          <Code>{codeFor(shownRule)}</Code>
        </Card>
        <Card title="Forecast error">
          <Chart
            x={{ label: "Frame", whole: true }}
            y={{ label: "RMS error (standard deviations)", log: true }}
            series={curves ?? []}
            height={270}
          />
          <div class="figures">
            {frame?.results.map(({ rule, errors }) => (
              <Figure key={rule} id={`${rule}-error`} label={ruleNames[rule]}>
                {rounded(errors.at(-1) as number, 2)}
              </Figure>
            ))}
          </div>
        </Card>
      </div>
    </>
  );
}
