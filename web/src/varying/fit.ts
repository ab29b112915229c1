import { proxy } from "comlink";
import { init, VaryingModel } from "modenet";
import { exporterOf } from "../shared/exporting.js";
import { columnOf, combinations, evenly, thinned, times } from "../shared/numbers.js";
import { type Span, spanOf, valueAt } from "./span.js";
import type { Examination, Probe, Study } from "./study.js";

export type Method = "joint" | "independent";
export type FitControl = [signal: AbortSignal, onProgress: (fraction: number) => void];

// Each takes a refinement, of up to about a second.
const mostRanksTried = 12;
const pointsInFunction = 60;

/** A handle to one model, and to the questions that the page asks of it. */
function handleOf(model: VaryingModel, examination: Examination, parameters: Span[]) {
  const functionsOf = (layer: number, axis: number) => {
    const x = evenly(0, 1, pointsInFunction).map((share) => valueAt(parameters[axis] as Span, share));
    const values = model.weightingFunctions(layer, axis, x);
    return times(values.shape[1] as number, (k) => ({ x, y: columnOf(values, k) }));
  };
  return proxy({
    summary: {
      size: model.parameterCount,
      errors: examination.errors(model),
      /** By layer, and then by parameter. */
      layers: model.singularValues.map((spectra, layer) =>
        spectra.map((values, axis) => ({ singularValues: [...values], functions: functionsOf(layer, axis) })),
      ),
    },
    map: (probe: Probe) => examination.map(model, probe),
    respond: (probe: Probe) => examination.respond(model, probe),
    export: exporterOf(model),
  });
}

export async function fitStudy(study: Study, method: Method, ...[signal, onProgress]: FitControl) {
  await init();
  const started = performance.now();
  const fitted = await VaryingModel.fit(study.data, {
    ...study.names,
    method,
    signal,
    onProgress: ({ fraction }) => onProgress(fraction),
  });
  const seconds = (performance.now() - started) / 1000;

  const { ranges, transforms } = fitted.describe();
  const spansOf = (role: keyof typeof ranges, names: readonly string[]) =>
    ranges[role].map((range, i) => spanOf(names[i] as string, range, transforms[role][i]));
  const [parameters, inputs] = [spansOf("parameters", study.names.names), spansOf("inputs", study.names.inputNames)];
  const examination = study.examine(fitted, [...parameters, ...inputs]);
  const { measuredAt, start, notes } = examination;

  // The paper only truncates.
  const reduce = (ranks: number[][], signal: AbortSignal) =>
    fitted.reduce({ ranks, refine: method === "joint", signal });

  return proxy({
    summary: {
      ...{ parameters, inputs, measuredAt, start, notes, seconds },
      size: fitted.parameterCount,
      names: study.names,
      measuredNumbers: study.measuredNumbers,
      /** By layer, and then by parameter. There is one for each rank. */
      singularValues: fitted.singularValues.map((spectra) => spectra.map((values) => [...values])),
    },
    reduced: async (ranks: number[][], signal: AbortSignal) =>
      handleOf(await reduce(ranks, signal), examination, parameters),

    /** Reports the size and error of smaller models, and waits for each report to be taken. Both layers get like ranks. */
    async tryRanks(signal: AbortSignal, onTried: (size: number, error: number) => unknown): Promise<void> {
      const highest = parameters.map((_, axis) => Math.max(...fitted.ranks.map((layer) => layer[axis] as number)));
      const choices = combinations(highest.map((rank) => times(rank, (i) => rank - i)));
      for (const choice of thinned(choices, mostRanksTried)) {
        const capped = fitted.ranks.map((layer) => layer.map((rank, axis) => Math.min(rank, choice[axis] as number)));
        const model = await reduce(capped, signal);
        const tried = [model.parameterCount, examination.errors(model).heldOut] as const;
        model.dispose();
        await onTried(...tried);
      }
    },
  });
}

export type Fit = Awaited<ReturnType<typeof fitStudy>>;
export type Reduced = ReturnType<typeof handleOf>;
