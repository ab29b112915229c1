import { proxy } from "comlink";
import { Chart } from "../shared/chart.js";
import { byId, count, latestOnly, make, reporting, rounded, setText } from "../shared/dom.js";
import { engine } from "../shared/engine.js";
import { bindToUrl, control, writeToUrl } from "../shared/settings.js";
import type { fit } from "./engine.js";
import { Plane } from "./plane.js";
import { showSliders } from "./sliders.js";

type Fitted = NonNullable<Awaited<ReturnType<typeof fit>>>;

/** Shows a model that has just been fitted. `key` keeps one model's sliders in the URL apart from another's. */
export async function explore(fitted: Fitted, key: { system: string; method: string }): Promise<void> {
  const { parameterNames: names, views, grid, isSimulated } = fitted;
  const [pointForm, layerForm] = [byId<HTMLFormElement>("point"), byId<HTMLFormElement>("layer-choice")];
  const output = byId<HTMLSelectElement>("output");
  byId("study").hidden = false;
  setText("study-error-label", isSimulated ? "Error between the grid's points" : "Error on the file's rows");
  setText("study-table", count(fitted.measured));
  setText("study-seconds", `${fitted.seconds.toFixed(2)} s`);
  output.replaceChildren(...views.map(({ name }, i) => make("option", { value: `${i}` }, name)));
  byId("output-choice").hidden = views.length < 2;

  const newCurveChart = () => {
    const { x = "", y = "" } = views[output.selectedIndex] ?? {};
    return new Chart(byId("curve-chart"), { x: { label: x }, y: { label: y }, height: views.length < 2 ? 350 : 310 });
  };
  let curveChart = newCurveChart();
  const spectrumChart = new Chart(byId("spectrum-chart"), {
    x: { label: "Index", whole: true },
    y: { label: "Singular value", log: true },
  });
  const tradeoffChart = new Chart(byId("tradeoff-chart"), {
    x: { label: "Numbers in the model" },
    y: { label: "Output error (%)", log: true },
    height: 300,
  });
  byId("function-charts").replaceChildren(...names.map(() => make("div")));
  const functionCharts = names.map(
    (label, axis) =>
      new Chart(byId("function-charts").children[axis] as HTMLElement, {
        x: { label },
        y: { label: "Weight" },
        height: 148,
      }),
  );
  const plane = new Plane(names, grid, fitted.measuredAt, (x, y) => point.set(x, y));
  byId("plane").onpointerup = () => writeToUrl(pointForm);

  const showCurves = latestOnly(async () => {
    plane.showPoint(point.values());
    const { truth, model } = await engine.varying.curves(point.values(), output.selectedIndex);
    curveChart.show([
      { name: "Model", ...model },
      { name: isSimulated ? "True system" : "Nearest measurements", style: "dots", ...truth },
    ]);
  });

  const others = { name: "Each choice of ranks", style: "dots" as const, x: [] as number[], y: [] as number[] };
  const chosen = { name: "This one", style: "ring" as const, x: [] as number[], y: [] as number[] };
  const showModel = latestOnly(async () => {
    const model = await engine.varying.setRanks(ranks.values(), Number(control(layerForm, "layer").value));
    if (!model) return;
    setText("study-error", `${rounded(100 * model.error, 2)}%`);
    setText("study-size", count(model.size));
    plane.showErrors(model.map);
    const spectra = model.singularValues.map((values, axis) => ({
      colour: axis,
      x: [...values.keys()].map((i) => i + 1),
      y: [...values],
    }));
    spectrumChart.show(
      spectra.flatMap((all, axis) => {
        const rank = ranks.values()[axis];
        return [
          { ...all, style: "dashed" as const },
          { ...all, name: names[axis], style: "line and dots" as const, x: all.x.slice(0, rank) },
        ];
      }),
    );
    for (const [axis, { x, rows }] of model.functions.entries())
      functionCharts[axis]?.show((rows[0] ?? []).map((_, j) => ({ x, y: rows.map((row) => row[j] as number) })));
    tradeoffChart.show([others, Object.assign(chosen, { x: [model.size], y: [100 * model.error] })]);
    await showCurves();
  });

  const point = showSliders(
    pointForm,
    grid.map((knots, axis) => {
      const [min, max] = [knots[0] as number, knots.at(-1) as number];
      return {
        name: `${key.system}-p${axis}`,
        label: names[axis] as string,
        min,
        max,
        step: 0,
        value: min + 0.42 * (max - min),
      };
    }),
    reporting(showCurves),
  );
  const ranks = showSliders(
    byId("ranks"),
    fitted.ranks.map((max, axis) => ({
      name: `${key.system}-${key.method}-rank${axis}`,
      label: names[axis] as string,
      min: 1,
      max,
      step: 1,
      value: max,
    })),
    reporting(showModel),
  );
  bindToUrl(layerForm);
  layerForm.oninput = reporting(showModel);
  output.onchange = reporting(() => {
    curveChart = newCurveChart();
    return showCurves();
  });

  await showModel();
  await engine.varying.explore(
    proxy((size, error) => {
      others.x.push(size);
      others.y.push(100 * error);
      tradeoffChart.show([others, chosen]);
    }),
  );
}
