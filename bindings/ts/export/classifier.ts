import type { Weights } from "../network/types.js";
import { kindOf, refuse } from "../options.js";
import type { Classifier } from "../teach/classifier.js";
import type { ClassifierParts } from "../teach/parts.js";

// These are the core's own, in ops/root.h, teach/ridge.h and teach/familiarity.h.
export const rootFloor = 1e-3;
export const interceptVariance = 10;
export const leastVariance = 0.03;

/** Nothing, for any other model. */
export function classifierParts(model: unknown, length?: number): ClassifierParts | undefined {
  if (kindOf(model) === "Classifier") return (model as Classifier).parts(length);
  return length === undefined ? undefined : refuse("length", length, "left out, unless the model is a Classifier");
}

/** The scaling of the channels, for each value of `[channels, places]`. */
export function scalingOfPlaces({ weights, layout: { channels, places } }: ClassifierParts): Weights {
  const entries = Object.entries(weights).filter(([name]) => name.startsWith("input."));
  return Object.fromEntries(
    entries.map(([name, tensor]) => {
      const data = new Float32Array(channels * places).map((_, i) => tensor.data[Math.floor(i / places)] as number);
      return [name, name === "input.bound" ? tensor : { shape: [data.length], data }];
    }),
  );
}

/** Gives one of a classifier's arrays by its name. */
export const arraysOf =
  ({ weights }: ClassifierParts) =>
  (name: string) =>
    weights[name] as Weights[string];
