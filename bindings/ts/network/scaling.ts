import type { Raw } from "../runtime/core.js";
import { copyIn, copyOut, type NamedWindow } from "../runtime/named-arrays.js";
import { toTensor } from "../tensor.js";
import type { Weights } from "./types.js";

export const scalings = ["input", "target"] as const;
export type ScalingName = (typeof scalings)[number];
export type ScalingState = "blank" | "provisional" | "learned" | "fixed";

export const isScaling = (name: string) => name.startsWith("input.") || name.startsWith("target.");

/** The parts of a scaling that are left out where they have no effect. */
export const isOptionalPart = (name: string) =>
  /^(input|target)\.(remainder|bound|tail|log\w+|transform\w*)$/.test(name);

export function statesOf(net: Raw.MatrixNet): Record<ScalingName, ScalingState> {
  return { input: net.scalingState(false), target: net.scalingState(true) };
}

/** The weights, and what there is of the scalings. */
export function weightsOf(net: Raw.MatrixNet): Weights {
  const states = statesOf(net);
  const windows = net.weights() as NamedWindow[];
  const isUsed = (name: string) => windows.some((window) => window.name === name && window.data.some(Boolean));
  const hasLogTerms = isUsed("input.logFactor");
  const isKept = ({ name }: NamedWindow) => {
    if (!isScaling(name)) return true;
    const [scaling, part] = name.split(".") as [ScalingName, string];
    if (states[scaling] === "blank") return false;
    if (part === "remainder") return isUsed(name);
    if (part.startsWith("transform")) return isUsed(`${scaling}.transform`);
    if (part.startsWith("log")) return hasLogTerms;
    return !isOptionalPart(name) || states[scaling] !== "fixed" || isUsed(`${scaling}.tail`);
  };
  return copyOut(windows.filter(isKept));
}

/** A scaling that comes with its bound was learned by some network, and goes on following the data. */
export function setWeights(net: Raw.MatrixNet, given: Record<string, unknown>): void {
  const weights = { ...given };
  for (const scaling of scalings) {
    if (weights[`${scaling}.offset`] === undefined) continue;
    const { shape, data } = toTensor(weights[`${scaling}.offset`], `${scaling}.offset`);
    weights[`${scaling}.remainder`] ??= { shape, data: Float64Array.from(data, (value) => value - Math.fround(value)) };
    weights[`${scaling}.transform`] ??= { shape, data: new Float32Array(data.length) };
    if (scaling === "input") weights["input.logFactor"] ??= { shape, data: new Float32Array(data.length) };
  }
  const changed = copyIn(net.weights(), weights);
  net.noteNewWeights();
  for (const scaling of scalings) {
    if (!changed.some((name) => name.startsWith(`${scaling}.`))) continue;
    const follows = `${scaling}.bound` in weights && net.options().scaling;
    net.declareScaling(scaling === "target", follows ? "learned" : "fixed");
  }
}
