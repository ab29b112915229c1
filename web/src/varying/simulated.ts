import type { VaryingModel } from "modenet";
import { combinations, rootMeanSquare, standardDeviation, times } from "../shared/numbers.js";
import { type FitControl, fitStudy, type Method } from "./fit.js";
import { roundValueAt } from "./span.js";
import { mapPlaces, type Study } from "./study.js";
import { type System, systems } from "./systems.js";

// The map samples each measured point, and so many places from it to the next.
const mapStepsInCell = 6;
// The colour scale is the same for every model, so that two maps can be compared.
const errorRange: [number, number] = [1e-5, 1];
// A share of each range that lies between the measured points.
const startShare = 0.42;

function studyOf({ names, grid, xs, respond, axes, curveOf }: System): Study {
  const inputs = xs.map((x) => [x]);
  const truthAt = (p: number[]) => ({ p, outputs: respond(p, xs) });
  const measured = combinations(grid).map(truthAt);
  const outputs = measured.flatMap((truth) => truth.outputs);
  const spreads = names.outputNames.map((_, j) => standardDeviation(outputs.map((row) => row[j] as number)));
  const centres = grid.map((axis) => axis.slice(1).map((value, i) => (value + (axis[i] as number)) / 2));
  const between = combinations(centres).map(truthAt);

  function predict(model: VaryingModel, p: number[]): number[][] {
    const { data } = model.predict(p, inputs, { clamp: true });
    return times(xs.length, (i) => [...data.subarray(i * spreads.length, (i + 1) * spreads.length)]);
  }
  function errorAt(model: VaryingModel, { p, outputs }: ReturnType<typeof truthAt>): number {
    const misses = predict(model, p).flatMap((row, i) =>
      row.map((value, j) => (value - (outputs[i]?.[j] as number)) / (spreads[j] as number)),
    );
    return rootMeanSquare(misses);
  }

  return {
    names,
    data: {
      parameters: measured.flatMap(({ p }) => xs.map(() => p)),
      inputs: measured.flatMap(() => inputs),
      outputs,
    },
    measuredNumbers: outputs.flat().length,
    examine(_, spans) {
      const counts = grid.map(({ length }) => mapStepsInCell * (length - 1) + 1);
      const { shape, places } = mapPlaces(spans, counts);
      const mapped = places.map(truthAt);
      const errorsAt = (model: VaryingModel, truths: typeof mapped) => truths.map((truth) => errorAt(model, truth));
      return {
        measuredAt: measured.map(({ p }) => p),
        start: spans.map((span) => roundValueAt(span, startShare)),
        notes: [],
        errors: (model) => ({
          heldOut: rootMeanSquare(errorsAt(model, between)),
          training: rootMeanSquare(errorsAt(model, measured)),
        }),
        map: (model) => ({
          values: { shape, data: Float64Array.from(errorsAt(model, mapped)) },
          range: errorRange,
          atPoints: errorsAt(model, measured),
        }),
        respond(model, { at }) {
          const truth = truthAt(at.slice(0, grid.length));
          return {
            x: { label: axes[0] },
            y: { label: axes[1] },
            model: curveOf(xs, predict(model, truth.p)),
            dots: curveOf(xs, truth.outputs),
            areDotsHere: true,
            error: errorAt(model, truth),
          };
        },
      };
    },
  };
}

export const fit = (system: keyof typeof systems, method: Method, ...control: FitControl) =>
  fitStudy(studyOf(systems[system]), method, ...control);
