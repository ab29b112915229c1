import { Chart } from "../shared/chart.js";
import { byId } from "../shared/dom.js";
import type { Report } from "./engine.js";

const keptRuns = 6;

/** The curves of the last few runs. */
export class Runs {
  readonly #errors = new Chart(byId("error-chart"), {
    x: { label: "Time (s)" },
    y: { label: "Error (%); dots: test set", log: true },
    height: 250,
  });
  readonly #losses = new Chart(byId("loss-chart"), {
    x: { label: "Time (s)" },
    y: { label: "Cross-entropy", log: true },
    height: 250,
  });
  #runs: { name: string; colour: number; reports: Report[] }[] = [];
  #count = 0;
  #frame = 0;

  begin(name: string): void {
    this.#runs = [...this.#runs, { name: `${this.#count + 1}. ${name}`, colour: this.#count++, reports: [] }].slice(
      -keptRuns,
    );
  }

  add(reports: Report[]): void {
    this.#runs.at(-1)?.reports.push(...reports);
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  #draw(): void {
    this.#frame = 0;
    const curve = (reports: Report[], y: (report: Report) => number) => ({
      x: reports.map(({ seconds }) => seconds),
      y: reports.map(y),
    });
    const error = (accuracy = 0) => Math.max(100 * (1 - accuracy), 0.1);
    this.#losses.show(
      this.#runs.map(({ name, colour, reports }) => ({ name, colour, ...curve(reports, ({ loss }) => loss) })),
    );
    this.#errors.show(
      this.#runs.flatMap(({ name, colour, reports }) => [
        { name, colour, ...curve(reports, ({ accuracy }) => error(accuracy)) },
        {
          colour,
          style: "dots" as const,
          ...curve(
            reports.filter(({ completed }) => completed),
            ({ testAccuracy }) => error(testAccuracy),
          ),
        },
      ]),
    );
  }
}
