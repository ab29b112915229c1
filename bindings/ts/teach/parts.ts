import type { Extent, Operation } from "../network/operations.js";
import type { Weights } from "../network/types.js";
import { refuse } from "../options.js";
import { core } from "../runtime/core.js";
import { copyOut } from "../runtime/named-arrays.js";
import type { Tensor } from "../tensor.js";
import type { Fitted, Layout } from "./fitted.js";
import { imageSide } from "./samples.js";

/** All that an exporter needs of a classifier. */
export interface ClassifierParts {
  layout: Layout;
  labels: string[];
  inputShape: number[];
  /** [length, places], for a series of another length than the classifier's own. */
  resampling?: Tensor;
  /** What follows a series in the input of the branches. Empty for the other kinds. */
  duration: ArrayLike<number>;
  /** Each reads that input from `first` on. Their results, end to end, are the features. */
  branches: { first: number; input: Extent; output: Extent; operations: Operation[] }[];
  weights: Weights;
}

// The matrix that resamples a series is part of the export.
const mostResamplingValues = 2 ** 22;

export function inputShapeOf({ kind, channels, places }: Layout, length = places): number[] {
  return kind === "series" ? [channels, length] : kind === "image" ? [channels, imageSide, imageSide] : [channels];
}

export function partsOf(fitted: Fitted, length?: number): ClassifierParts {
  const { layout, labels } = fitted;
  const { kind, places } = layout;
  const longest = Math.floor(mostResamplingValues / places);
  if (length !== undefined && kind !== "series") refuse("length", length, "left out, unless the samples are series");
  if (length !== undefined && !(Number.isInteger(length) && length >= 1 && length <= longest))
    refuse("length", length, `a whole number from 1 to ${longest}`);
  const { resampling, duration = [] } = kind === "series" ? core().stepsForLength(length ?? places, places) : {};
  const raw = fitted.handle.get();
  return {
    layout,
    labels,
    inputShape: inputShapeOf(layout, length),
    resampling: (length ?? places) === places ? undefined : resampling,
    duration,
    branches: raw.branches(),
    weights: { ...fitted.arrays(), ...copyOut<Float32Array>(raw.arrays(true)) },
  };
}
