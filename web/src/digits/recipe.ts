import type { FitOptions, MatrixNetOptions, Optimizer, PaperOptions } from "modenet";
import { oneOf, type Query, wholeWithin } from "../shared/address.js";
import { counted } from "../shared/format.js";

export const presetNames = { fast: "Fast", accurate: "Accurate", paper: "The paper's network", custom: "Custom" };
export const ruleNames: Record<Optimizer, string> = { adam: "Adam", sgd: "SGD with momentum", kaczmarz: "Kaczmarz" };

export const limits = {
  depth: { min: 1, max: 10 },
  size: { min: 4, max: 64 },
  epochs: { min: 1, max: 50 },
  seed: { min: 0, max: 9999 },
};

export interface Settings extends Record<keyof typeof limits, number> {
  preset: keyof typeof presetNames;
  rule: Optimizer;
}

const usual = { depth: 2, size: 28, rule: "adam", epochs: 1, seed: 1 } as const;
const defaults: Record<Settings["preset"], Omit<Settings, "preset">> = {
  fast: usual,
  accurate: { ...usual, epochs: 2 },
  paper: { ...usual, depth: 3, rule: "kaczmarz" },
  custom: usual,
};

/** A shape that a preset does not have makes the network a custom one. The accurate preset has no shape to set. */
export function settingsOf(query: Query): Settings {
  const asked = oneOf(query.preset, presetNames);
  const base = defaults[asked];
  const read = (name: keyof typeof limits) =>
    wholeWithin(query[name], limits[name].min, limits[name].max) ?? base[name];
  const [depth, size] = [read("depth"), read("size")];
  const isOwnShape = asked !== "accurate" && (size !== base.size || (asked !== "paper" && depth !== base.depth));
  const rule = oneOf(query.rule ?? base.rule, ruleNames);
  return { preset: isOwnShape ? "custom" : asked, depth, size, rule, epochs: read("epochs"), seed: read("seed") };
}

export function describe({ preset, depth, size, rule, epochs, seed }: Settings): string {
  const shape = preset === "accurate" ? "windows" : `${counted(depth, "layer")} of ${size}×${size}`;
  return `${presetNames[preset]}: ${shape}, ${ruleNames[rule]}, ${counted(epochs, "epoch")}, seed ${seed}`;
}

/** Test errors in percent from Table 1 of Pliss et al., by the number of layers. */
const publishedErrors: Record<number, number | undefined> = { 3: 25, 5: 20, 10: 18 };

export function noteOn({ preset, depth }: Settings): string | undefined {
  const error = preset === "paper" && publishedErrors[depth];
  return error ? `The paper's Table 1 gives ${100 - error}% for ${depth} layers.` : undefined;
}

export type Recipe = { fit: FitOptions } & ({ paper: PaperOptions } | { network: MatrixNetOptions });

// A shorter run has no time to learn the images by heart, so warping them only slows it.
const epochsWorthAugmenting = 5;

export function recipeFor({ preset, depth, size, rule, epochs, seed }: Settings): Recipe {
  const input = [28, 28];
  const fit = {
    epochs,
    optimizer: rule,
    ...(preset === "accurate" && epochs >= epochsWorthAugmenting && { augment: true }),
  };
  if (preset === "paper") return { paper: { input, classes: 10, depth, seed }, fit };
  const layers = preset === "custom" ? { layers: Array(depth).fill([size, size]) } : { preset };
  return { network: { input, ...layers, output: { classes: 10 }, seed }, fit };
}
