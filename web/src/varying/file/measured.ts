import type { VaryingModel } from "modenet";
import { columnOf, evenly, extentOf, mean, rowOf, thinned, times } from "../../shared/numbers.js";
import { roundValueAt, type Span, shareOf, valueAt } from "../span.js";
import { type Examination, mapPlaces, type Probe, type Study } from "../study.js";
import { neighbourhoodOf, samePlace } from "./neighbourhood.js";
import { withoutAdvice } from "./questions.js";
import { noteOnRows, type Selection, tensorOf } from "./selection.js";

const pointsInCurve = 160;
// An interval takes some microseconds, so a map of 25 × 25 places with 6 inputs at each comes at once.
const mapSide = 25;
const inputsInMap = 6;
// A narrower colour scale would make much of a difference that does not matter.
const leastMapRatio = 3;
// More would slow the page, and hide each other.
const mostDots = 1000;

function examine(
  selection: Selection,
  rows: number[],
  fitted: VaryingModel,
  spans: Span[],
): Omit<Examination, "notes"> {
  const { parameter, input, output: outputs, names } = selection;
  const columns = [...parameter, ...input];
  const outliers = new Set(fitted.report.outliers.map((i) => rows[i] as number));
  // A row with a wild parameter or input lies outside the spans, and is near to nothing.
  const isInside = (row: number) =>
    spans.every((span, i) => Math.abs(shareOf(span, columns[i]?.[row] as number) - 0.5) < 0.5 + samePlace);
  const inside = rows.filter((row) => !outliers.has(row) || isInside(row));
  const neighbourhood = neighbourhoodOf(columns, spans, inside);

  /** The parameters and the rows of inputs for a sweep through a probe. */
  function sweep({ at, across }: Probe, shares: number[]) {
    const x = shares.map((share) => valueAt(spans[parameter.length + across] as Span, share));
    return {
      x,
      p: at.slice(0, parameter.length),
      inputs: x.map((value) => at.slice(parameter.length).with(across, value)),
    };
  }
  const options = { clamp: true };
  const places = new Map(inside.map((row) => rowOf(parameter.slice(0, 2), row)).map((place) => [`${place}`, place]));

  return {
    measuredAt: thinned([...places.values()], mostDots),
    start: neighbourhood(
      spans.map((span) => roundValueAt(span, 0.5)),
      parameter.length,
    ).place,
    errors: ({ report }) => ({ heldOut: report.heldOutError, training: report.trainingError }),

    map(model, probe) {
      const { p, inputs } = sweep(
        probe,
        times(inputsInMap, (i) => (i + 0.5) / inputsInMap),
      );
      const { shape, places } = mapPlaces(spans.slice(0, parameter.length), [mapSide, mapSide]);
      const data = Float64Array.from(places, (place) => {
        const { lower, upper } = model.interval([...place, ...p.slice(place.length)], inputs, options);
        return (mean(columnOf(upper, probe.output)) - mean(columnOf(lower, probe.output))) / 2;
      });
      const [low, high] = extentOf(data);
      return { values: { shape, data }, range: [low, Math.max(high, leastMapRatio * low)] };
    },

    respond(model, probe) {
      const { at, output } = probe;
      const across = parameter.length + probe.across;
      const { name, log } = spans[across] as Span;
      const { x, p, inputs } = sweep(probe, evenly(0, 1, pointsInCurve));
      const { lower, upper } = model.interval(p, inputs, options);
      const { place, near, isThere, isOneCurve } = neighbourhood(at, across);
      const dotsOf = (isOutlier: boolean) => {
        const y = outputs[output] as number[];
        const chosen = near.filter((row) => outliers.has(row) === isOutlier && !Number.isNaN(y[row]));
        const rows = thinned(chosen, mostDots);
        return { x: rows.map((row) => columns[across]?.[row] as number), y: rows.map((row) => y[row] as number) };
      };
      const asked = at.slice(parameter.length);
      const bounds = model.interval(p, [asked], options);
      const [value, low, high] = [model.predict(p, [asked], options), bounds.lower, bounds.upper].map(
        ({ data }) => data[output] as number,
      ) as [number, number, number];
      return {
        point: { x: at[across] as number, value, low, high },
        x: { label: name, log },
        y: { label: names.outputNames[output] as string },
        model: { x, y: columnOf(model.predict(p, inputs, options), output) },
        interval: { x, y: columnOf(lower, output), upper: columnOf(upper, output) },
        dots: dotsOf(false),
        outliers: dotsOf(true),
        areDotsHere: isThere && isOneCurve,
        nearest: isThere ? undefined : place,
      };
    },
  };
}

/** A row is skipped if it lacks a parameter or an input, or all its outputs. */
export function measuredStudy(selection: Selection): Study {
  const { parameter, input, output, names, rowCount } = selection;
  const gapsIn = (columns: number[][], row: number) => rowOf(columns, row).filter(Number.isNaN).length;
  const isUsable = (row: number) => gapsIn([...parameter, ...input], row) === 0 && gapsIn(output, row) < output.length;
  const all = times(rowCount, (row) => row);
  const rows = all.filter(isUsable);
  if (rows.length === 0) throw new Error("Every row lacks a number in one of the chosen columns.");
  const outputs = tensorOf(output, rows);
  return {
    names,
    data: { parameters: tensorOf(parameter, rows), inputs: tensorOf(input, rows), outputs },
    measuredNumbers: outputs.data.filter(Number.isFinite).length,
    examine: (fitted, spans) => ({
      ...examine(selection, rows, fitted, spans),
      notes: [
        ...noteOnRows(
          "Skipped for cells without a number",
          all.filter((row) => !isUsable(row)),
          selection,
        ),
        ...noteOnRows(
          "Used though an output is missing",
          rows.filter((row) => gapsIn(output, row) > 0),
          selection,
        ),
        ...noteOnRows(
          "Left out as outliers",
          fitted.report.outliers.map((i) => rows[i] as number),
          selection,
        ),
        ...fitted.report.warnings.map(withoutAdvice),
      ],
    }),
  };
}
