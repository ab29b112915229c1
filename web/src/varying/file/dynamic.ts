import { proxy } from "comlink";
import { init, type TimeRecord, VaryingModel } from "modenet";
import { exporterOf } from "../../shared/exporting.js";
import { columnOf, extentOf, rootMeanSquare, rowOf, standardDeviation, thinned } from "../../shared/numbers.js";
import type { FitControl } from "../fit.js";
import { withoutAdvice } from "./questions.js";
import { recordsOf } from "./records.js";
import { noteOnRows, type Selection, tensorOf } from "./selection.js";

// The end of each record is kept from the fit.
const heldOutShare = 0.25;
// So many rows before it tell a free run its state.
const givenRows = 50;
// A held-out value this many ranges outside the fitted ones is a code such as −9999, and would be all of the error.
const wildRanges = 10;
// With this share of the held-out rows outside a column's fitted range, the error is largely that of extrapolating.
const strayShare = 0.2;
// About as many as a chart has pixels across.
const mostPointsShown = 1200;

/** Fits a dynamic model and a linear one to the start of each record, and runs both free on the rest. */
export async function identify(selection: Selection, ...[signal, onProgress]: FitControl) {
  await init();
  const { records, parameter, input, output, notes } = recordsOf(selection);
  const { names } = selection;
  const splits = records.map((rows) => {
    const cut = Math.round((1 - heldOutShare) * rows.length);
    return { fitted: rows.slice(0, cut), heldOut: rows.slice(cut) };
  });
  const recordOf = (rows: number[]): TimeRecord => ({
    ...(parameter.length > 0 && { parameters: tensorOf(parameter, rows) }),
    ...(input.length > 0 && { inputs: tensorOf(input, rows) }),
    outputs: tensorOf(output, rows),
  });
  const data = splits.map(({ fitted }) => recordOf(fitted));
  const started = performance.now();
  const model = await VaryingModel.fitDynamic(data, {
    ...names,
    signal,
    onProgress: ({ fraction }) => onProgress(fraction),
  });
  const seconds = (performance.now() - started) / 1000;
  const linear = model.report.hidden === 0 ? model : await VaryingModel.fitDynamic(data, { hidden: 0, signal });

  const fittedRows = splits.flatMap(({ fitted }) => fitted);
  const heldOutRows = splits.flatMap(({ heldOut }) => heldOut);
  const outliers = new Set(model.report.outliers.map((step) => fittedRows[step] as number));
  /** The held-out rows that lie over so many times a column's fitted range from the middle of that range. */
  function heldOutBeyond(column: number[], ranges: number): number[] {
    const [low, high] = extentOf(fittedRows.flatMap((row) => (outliers.has(row) ? [] : (column[row] as number))));
    return heldOutRows.filter((row) => Math.abs((column[row] as number) - (low + high) / 2) > ranges * (high - low));
  }
  for (const column of output) for (const row of heldOutBeyond(column, wildRanges)) outliers.add(row);
  const sound = output.map((column) => column.map((value, row) => (outliers.has(row) ? Number.NaN : value)));
  const spreads = sound.map((column) => standardDeviation(column.filter(Number.isFinite)) || 1);

  /** Each output's free run, by row, and the error of all. */
  function runFree(each: VaryingModel) {
    const columns = output.map((column) => column.map(() => Number.NaN));
    for (const { fitted, heldOut } of splits) {
      const given = fitted.slice(-givenRows);
      const rows = [...given, ...heldOut];
      const { parameters = [], inputs = rows.length } = recordOf(rows);
      const run = each.simulate(parameters, inputs, { initialOutputs: tensorOf(sound, given), clamp: true });
      for (const [j, column] of columns.entries())
        for (const [i, value] of columnOf(run, j).slice(given.length).entries()) column[heldOut[i] as number] = value;
    }
    const misses = sound.flatMap((measured, j) =>
      heldOutRows
        .filter((row) => !Number.isNaN(measured[row]))
        .map((row) => ((columns[j]?.[row] as number) - (measured[row] as number)) / (spreads[j] as number)),
    );
    return { columns, error: rootMeanSquare(misses) };
  }
  const ownRun = runFree(model);
  const linearRun = linear === model ? ownRun : runFree(linear);
  if (linear !== model) linear.dispose();

  // The row before each stretch has no run, so it parts the lines.
  const shown = splits.flatMap(({ fitted, heldOut }) => [
    fitted.at(-1) as number,
    ...thinned(heldOut, Math.ceil((mostPointsShown * heldOut.length) / heldOutRows.length)),
  ]);
  const curveOf = (column: number[] = [], rows = shown) => ({
    x: rows.map(selection.rowNumber),
    y: rows.map((row) => column[row] as number),
  });
  const driverNames = [...names.names, ...names.inputNames];
  const strayed = [...parameter, ...input].flatMap((column, i) => {
    const sentence = `In many held-out rows, ${driverNames[i]} lies outside the range that was fitted.`;
    return heldOutBeyond(column, 1 / 2).length > strayShare * heldOutRows.length ? sentence : [];
  });
  const firstRow = fittedRows.find((row) => !outliers.has(row)) ?? 0;

  return proxy({
    summary: {
      seconds,
      error: ownRun.error,
      linearError: linearRun.error,
      report: model.report,
      size: model.parameterCount,
      call: { ...names, parameters: rowOf(parameter, firstRow), inputs: rowOf(input, firstRow) },
      start: model.describe().dynamics?.start ?? [],
      curves: output.map((column, j) => ({
        measured: curveOf(sound[j]?.map((value, row) => (Number.isNaN(ownRun.columns[j]?.[row]) ? Number.NaN : value))),
        model: curveOf(ownRun.columns[j]),
        linear: curveOf(linearRun.columns[j]),
        outliers: curveOf(
          column,
          heldOutRows.filter((row) => outliers.has(row)),
        ),
      })),
      notes: [
        ...notes,
        ...strayed,
        ...noteOnRows("Left out as outliers", [...outliers], selection),
        ...model.report.warnings.map(withoutAdvice),
      ],
    },
    export: exporterOf(model),
  });
}

export type Identified = Awaited<ReturnType<typeof identify>>;
