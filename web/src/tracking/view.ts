import { Chart } from "../shared/chart.js";
import { byId, make, reporting, rounded } from "../shared/dom.js";
import { engine, runtime } from "../shared/engine.js";
import { colourScale, paint, picture } from "../shared/heatmap.js";
import { bindToUrl, control } from "../shared/settings.js";

const ruleNames = ["Plain", "Optimal", "Smoothed"];
const framesShown = 500;
const frameMs = 15;
const fieldRange = 2.5;

export async function startTracking(): Promise<void> {
  const form = byId<HTMLFormElement>("tracking-settings");
  bindToUrl(form);
  const pictures = ["Truth", "Forecast", "Error"].map(picture);
  byId("fields").replaceChildren(...pictures.map(({ figure }) => figure));
  byId("field-scale").replaceChildren(colourScale("signed", `−${fieldRange}`, `+${fieldRange} standard deviations`));
  const outputs = ruleNames.map((name) => make("output", { id: `${name.toLowerCase()}-error`, ariaLive: "off" }));
  byId("rule-errors").replaceChildren(
    ...outputs.map((output, i) =>
      make("div", {}, make("label", { htmlFor: output.id }, ruleNames[i] as string), output),
    ),
  );
  const chart = new Chart(byId("tracking-chart"), {
    x: { label: "Frame", whole: true },
    y: { label: "RMS error (standard deviations)", log: true },
    height: 270,
  });

  let paused = false;
  const setPaused = (value: boolean) => {
    paused = value;
    byId("pause").textContent = paused ? "Play" : "Pause";
  };
  byId("pause").onclick = () => setPaused(!paused);
  byId("change").onclick = reporting(() => {
    setPaused(false);
    return engine.tracking.turn();
  });

  await runtime;
  let history: { frame: number; errors: number[] }[] = [];
  for (let frame = 1; ; ) {
    await new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve), frameMs));
    if (paused || byId("tracking-view").hidden) continue;
    const { fields, errors } = await engine.tracking.step(
      Number(control(form, "noise").value),
      Number(control(form, "shown").value),
    );
    for (const [i, field] of fields.entries())
      paint(pictures[i]?.canvas as HTMLCanvasElement, field, "signed", [-fieldRange, fieldRange]);
    for (const [i, output] of outputs.entries()) output.value = rounded(errors[i] as number, 2);
    history = [...history, { frame, errors }].slice(-framesShown);
    chart.show(
      ruleNames.map((name, i) => ({
        name,
        x: history.map((past) => past.frame),
        y: history.map((past) => past.errors[i] as number),
      })),
    );
    if (frame++ === 1 && matchMedia("(prefers-reduced-motion: reduce)").matches) setPaused(true);
  }
}
