import { useMemo, useState } from "preact/hooks";
import { Chart } from "../../shared/chart.js";
import { Card, ColumnSelect, Figure, Notes } from "../../shared/controls.js";
import { Downloads } from "../../shared/downloads.js";
import type { Held } from "../../shared/engine.js";
import { count, percent, seconds } from "../../shared/format.js";
import { colours, outlierMarks, type Series } from "../../shared/series.js";
import { seriesSnippets } from "../snippets.js";
import type { Identified } from "./dynamic.js";

const howItIsHeldOut =
  "The last quarter of the rows was kept from the fit. In a free run on them, a model sees only the inputs. Errors " +
  "are shares of the outputs' spread.";

/** Shows a dynamic model: its free run on the held-out rows, beside the best linear model's. */
export function FreeRun({ model, source, stem }: { model: Held<Identified>; source: string; stem: string }) {
  const { report, call, curves } = model;
  const [output, setOutput] = useState(0);
  const series = useMemo(() => {
    const { measured, model, linear, outliers } = curves[output] as (typeof curves)[number];
    const all: Series[] = [
      { ...measured, name: "Measured", colour: colours.orange },
      { ...linear, name: "Linear model", style: "dashed", colour: colours.grey },
      { ...model, name: "Model", colour: colours.blue },
      { ...outliers, ...outlierMarks },
    ];
    return all.filter(({ x }) => x.length > 0);
  }, [output]);
  const verdicts = [
    report.hidden === 0 && "No network did better than the linear model, so that is the model.",
    model.error > model.linearError && "On these rows the linear model is the better one, so more rows are needed.",
  ].filter((verdict) => verdict !== false);

  return (
    <div id="study">
      <div class="figures">
        <Figure id="study-error" label="Error of the free run" isHeadline>
          {percent(model.error)}
        </Figure>
        <Figure id="study-linear" label="Error of a linear model">
          {percent(model.linearError)}
        </Figure>
        <Figure id="study-expected" label="Estimated while fitting">
          {percent(report.heldOutError)}
        </Figure>
        <Figure id="study-order" label="States">
          {report.order}
        </Figure>
        <Figure id="study-size" label="Numbers in the model">
          {count(model.size)}
        </Figure>
        <Figure id="study-seconds" label="Fitted in">
          {seconds(model.seconds)}
        </Figure>
      </div>
      <Notes source={source} notes={[howItIsHeldOut, ...verdicts, ...model.notes]} />
      <Card title="Free run on the held-out rows">
        <ColumnSelect name="output" label="Output" names={call.outputNames} value={output} onChange={setOutput} />
        <Chart
          id="run-chart"
          x={{ label: "Row of the file", whole: true }}
          y={{ label: call.outputNames[output] as string }}
          series={series}
          height={300}
        />
      </Card>
      <Downloads model={model.remote} stem={stem} snippets={seriesSnippets(stem, call, model.start)} />
    </div>
  );
}
