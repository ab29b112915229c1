import { median, rowOf, times } from "../../shared/numbers.js";
import { noteOnRows, type Selection } from "./selection.js";

// A record must leave some steps both to fit and to hold out.
const shortestRecord = 16;
// A step of the clock this many times the usual one is a break between two records.
const longestGap = 3.5;
// A step that is this share off the usual one is uneven, and this share of such steps earns a warning.
const unevenStep = 0.25;
const tolerableUneven = 0.02;

/** Each gap gets the value before it, and one at the start the first value. */
function filled(column: number[]): number[] {
  let last = column.find(Number.isFinite) ?? Number.NaN;
  return column.map((value) => {
    if (!Number.isNaN(value)) last = value;
    return last;
  });
}

/**
 * Splits a time series into records, as lists of rows, wherever its clock goes back or jumps. Taking a row out would
 * shift time, so a row without an input or a parameter keeps its place: it gets the last value, and loses its outputs.
 */
export function recordsOf(selection: Selection) {
  const { parameter, input, output, time, rowCount } = selection;
  const all = times(rowCount, (row) => row);
  const hasGap = (columns: number[][], row: number) => rowOf(columns, row).some(Number.isNaN);

  const clock = time[0] ?? all;
  const steps = all.map((row) => (clock[row] as number) - (clock[row - 1] as number));
  const usual = median(steps.filter((step) => step > 0));
  const starts = all.filter(
    (row) => row === 0 || (steps[row] as number) < 0 || (steps[row] as number) > longestGap * usual,
  );
  const pieces = starts.map((start, i) => all.slice(start, starts[i + 1]));
  const records = pieces.filter(({ length }) => length >= shortestRecord);
  if (records.length === 0) throw new Error(`A time series needs ${shortestRecord} rows in a row, in rising time.`);
  const uneven = records
    .flatMap((rows) => rows.slice(1))
    .filter((row) => Math.abs((steps[row] as number) / usual - 1) > unevenStep);

  return {
    records,
    parameter: parameter.map(filled),
    input: input.map(filled),
    output: output.map((column) =>
      column.map((value, row) => (hasGap(parameter, row) || hasGap(input, row) ? Number.NaN : value)),
    ),
    notes: [
      ...(records.length > 1 ? [`The time column splits the rows into ${records.length} records.`] : []),
      ...noteOnRows(
        "Skipped for cells without a number",
        all.filter((row) => hasGap([...parameter, ...input, ...output], row)),
        selection,
      ),
      ...noteOnRows(
        "Skipped as too short a record",
        pieces.filter(({ length }) => length < shortestRecord).flat(),
        selection,
      ),
      ...noteOnRows(
        "The model takes the steps as even, but these are not",
        uneven.length > tolerableUneven * rowCount ? uneven : [],
        selection,
      ),
    ],
  };
}
