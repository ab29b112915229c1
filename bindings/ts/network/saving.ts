import { fill, type ModelFile, writeModel } from "../files/model-file.js";
import { checkNames, refuse } from "../options.js";
import type { Raw } from "../runtime/core.js";
import { copyOut, type NamedWindow } from "../runtime/named-arrays.js";
import type { MatrixNetConfig, Optimizer, SaveOptions, Weights } from "./types.js";

export interface SavedConfig {
  network: MatrixNetConfig;
  /** Whose state the file holds. */
  optimizerState?: Optimizer;
}

export const scalings = ["input", "target"] as const;

export const isScaling = (name: string) => name.startsWith("input.") || name.startsWith("target.");
const isOptimizerState = (name: string) => name.startsWith("optimizer.");

/** Scalings are left out until they have been learned. */
export function weightsOf(net: Raw.MatrixNet): Weights {
  const hasScaling = net.hasScaling();
  return copyOut((net.weights() as NamedWindow[]).filter(({ name }) => hasScaling || !isScaling(name)));
}

export function wantsOptimizer(options: SaveOptions): boolean {
  checkNames(options, ["optimizer"]);
  const { optimizer = false } = options;
  return typeof optimizer === "boolean" ? optimizer : refuse("optimizer", optimizer, "true or false");
}

export function save(net: Raw.MatrixNet, options: SaveOptions): Uint8Array<ArrayBuffer> {
  const withOptimizer = wantsOptimizer(options);
  const config: SavedConfig = {
    network: net.options(),
    ...(withOptimizer && { optimizerState: net.currentOptimizer() }),
  };
  const state = copyOut(
    (net.trainingState() as NamedWindow[]).filter(({ name }) => withOptimizer || !isOptimizerState(name)),
  );
  return writeModel("MatrixNet", { config, tensors: { ...weightsOf(net), ...state } });
}

export function restore(net: Raw.MatrixNet, { config, tensors }: ModelFile<SavedConfig>): void {
  const hasScaling = "input.offset" in tensors;
  net.useOptimizer(config.optimizerState);
  for (const name of hasScaling ? scalings : []) {
    if (`${name}.statistics` in tensors) net.resumeScaling(name === "target");
    else net.settleScaling(name === "target");
  }
  const part = (ofState: boolean) =>
    Object.fromEntries(
      Object.entries(tensors).filter(([name]) => ofState === (isOptimizerState(name) || name.endsWith(".statistics"))),
    );
  fill(net.weights(), part(false), (name) => !hasScaling && isScaling(name));
  fill(net.trainingState(), part(true), () => config.optimizerState === undefined);
}
