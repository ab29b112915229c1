import { ShapeError, ValueError } from "../errors.js";
import type { NumberArray } from "../tensor.js";
import type { VaryingEvaluation } from "./types.js";

/** Predictions beside the truth, each [rows, width]. */
export interface Comparison {
  predicted: Float64Array;
  actual: NumberArray;
}

export function compare(parts: Comparison[], width: number): VaryingEvaluation {
  const outputs = Array.from({ length: width }, () => ({ mean: 0, deviations: 0, errors: 0 }));
  let rows = 0;
  let maxError = 0;
  for (const { predicted, actual } of parts) {
    for (let i = 0; i < predicted.length; i++) {
      const value = actual[i] as number;
      if (!Number.isFinite(value))
        throw new ValueError(
          `outputs[${Math.floor(i / width)}, ${i % width}] is ${value}, but every value must be finite.`,
        );
      if (i % width === 0) rows++;
      const output = outputs[i % width] as (typeof outputs)[number];
      const error = (predicted[i] as number) - value;
      const step = value - output.mean;
      output.mean += step / rows;
      output.deviations += step * (value - output.mean);
      output.errors += error * error;
      maxError = Math.max(maxError, Math.abs(error));
    }
  }
  if (rows === 0) throw new ShapeError("inputs has no samples, but at least one is needed.");
  const rms = (of: (output: (typeof outputs)[number]) => number) =>
    Math.sqrt(outputs.reduce((sum, output) => sum + of(output), 0) / width);
  // An output that never varies is measured against its own size.
  const relativeError = rms(({ errors, deviations, mean }) => errors / (deviations || rows * (mean * mean || 1)));
  return { rmse: rms(({ errors }) => errors / rows), relativeError, maxError };
}

export function compareClasses(probabilities: Float64Array, labels: NumberArray, classes: number): VaryingEvaluation {
  const actual = new Uint8Array(probabilities.length);
  let correct = 0;
  for (const [i, label] of labels.entries()) {
    if (!Number.isInteger(label) || label < 0 || label >= classes) {
      throw new ValueError(`outputs[${i}] is ${label}, but a label must be a whole number from 0 to ${classes - 1}.`);
    }
    const row = probabilities.subarray(i * classes, (i + 1) * classes);
    actual[i * classes + label] = 1;
    correct += Number(row.indexOf(Math.max(...row)) === label);
  }
  return { ...compare([{ predicted: probabilities, actual }], classes), accuracy: correct / labels.length };
}
