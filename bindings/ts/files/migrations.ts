import { keysOf } from "../options.js";
import type { FloatTensor } from "../runtime/named-arrays.js";
import type { ModelFile, ModelKind } from "./model-file.js";

type File = ModelFile<Record<string, unknown>>;

const doubles = (shape: number[], data: ArrayLike<number>): FloatTensor => ({ shape, data: Float64Array.from(data) });

// Version 1 kept no range of a field. So many times its recent departures from the mean leave room for any sane forecast.
const rangeInDepartures = 4;

function addRange(tensors: File["tensors"]): void {
  const { mean, recent } = tensors;
  if (!mean || !recent) return;
  let departure = 0;
  for (const [i, value] of recent.data.entries())
    departure = Math.max(departure, Math.abs(value - (mean.data[i % mean.data.length] as number)));
  const each = (of: (value: number) => number) => doubles(mean.shape, Float64Array.from(mean.data, of));
  tensors.lowest = each((value) => value - rangeInDepartures * departure);
  tensors.highest = each((value) => value + rangeInDepartures * departure);
  tensors.overshoot = tensors.recordRate = each(() => 0);
  tensors.faults = doubles([1], [0]);
}

/** Version 1 had no states of scalings. One that is there counts as learned, and so follows new data. */
function addScalingStates({ config, tensors }: File): void {
  const isOff = keysOf(config.network) && (config.network as { scaling?: unknown }).scaling === false;
  const stateOf = (name: string) => {
    const offset = tensors[`${name}.offset`];
    // Those of a stream that was still settling. Its scaling goes on to follow the stream without them.
    delete tensors[`${name}.statistics`];
    return isOff ? "fixed" : offset ? "learned" : "blank";
  };
  config.scaling = { input: stateOf("input"), target: stateOf("target") };
}

/** Turns a file of version 1 into one of version 2, in place. */
export function migrateFromVersion1(kind: ModelKind, file: File): void {
  const { config, tensors } = file;
  if (kind === "MatrixNet") addScalingStates(file);
  if (kind === "MatrixNet" && config.optimizerState === "kaczmarz") tensors["optimizer.gate"] = doubles([2], [0, 0]);
  if (kind === "BilinearModel" || kind === "FieldForecaster") tensors.gate = doubles([2], [0, 0]);
  if (kind === "FieldForecaster") addRange(tensors);
}
