import { Chart, Swatch } from "../shared/chart.js";
import { Card } from "../shared/controls.js";
import { count, counted, seconds } from "../shared/format.js";
import { colourAt, type Series } from "../shared/series.js";
import type { Report } from "./engine.js";
import type { Run } from "./runs.js";

// A batch without a mistake has no place on a log axis.
const leastErrorPercent = 0.1;

const colourOf = ({ number }: Run) => colourAt(number - 1);
const errorOf = (accuracy = 0) => Math.max(100 * (1 - accuracy), leastErrorPercent);

/** The figures of a run, as text. Each is a dash until it is known. */
export function figuresOf(run: Run | undefined) {
  const [network, report] = [run?.versions.at(-1), run?.reports.at(-1)];
  const accuracy = network?.accuracy ?? run?.reports.findLast(({ completed }) => completed)?.testAccuracy;
  const weights = network?.weights ?? report?.weights;
  return {
    accuracy: accuracy === undefined ? "–" : `${(100 * accuracy).toFixed(2)}%`,
    time: seconds(report?.seconds),
    weights: count(weights ?? Number.NaN),
  };
}

function curveOf(run: Run, reports: Report[], y: (report: Report) => number): Series {
  return { colour: colourOf(run), x: reports.map(({ seconds }) => seconds), y: reports.map(y) };
}

export function LearningCurves({ runs }: { runs: Run[] }) {
  const trained = runs.filter(({ reports }) => reports.length > 0);
  const named = (run: Run, y: (report: Report) => number) => ({
    ...curveOf(run, run.reports, y),
    name: `Run ${run.number}`,
  });
  const errors = trained.flatMap((run): Series[] => {
    const epochs = run.reports.filter(({ completed }) => completed);
    return [
      named(run, ({ accuracy }) => errorOf(accuracy)),
      { ...curveOf(run, epochs, ({ testAccuracy }) => errorOf(testAccuracy)), style: "dots" },
    ];
  });
  const losses = trained.map((run) => named(run, ({ loss }) => loss));
  const x = { label: "Time (s)" };
  return (
    <>
      <Card title="Mistakes while learning">
        <Chart id="error-chart" x={x} y={{ label: "Error (%); dots: test set", log: true }} series={errors} />
      </Card>
      <Card title="Loss">
        <Chart id="loss-chart" x={x} y={{ label: "Cross-entropy", log: true }} series={losses} />
      </Card>
    </>
  );
}

export function RunTable({ runs, shown, onShow }: { runs: Run[]; shown?: Run; onShow(number: number): void }) {
  const row = (run: Run) => {
    const { accuracy, time, weights } = figuresOf(run);
    const corrections = run.versions.length - 1;
    return (
      <tr key={run.number}>
        <th scope="row">
          <label class="check">
            <input type="radio" name="run" checked={run === shown} onChange={() => onShow(run.number)} />
            <Swatch colour={colourOf(run)} />
            {`${run.number}. ${run.title}`}
          </label>
        </th>
        <td>{accuracy}</td>
        <td>{time}</td>
        <td>{weights}</td>
        <td>{corrections > 0 ? `${run.status}, ${counted(corrections, "correction")}` : run.status}</td>
      </tr>
    );
  };
  return (
    <Card title="Runs">
      <table id="runs">
        <thead>
          <tr>
            {["Choose one to show it", "Accuracy", "Time", "Weights", "Status"].map((name) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{runs.map(row)}</tbody>
      </table>
    </Card>
  );
}
