import { fill, type ModelFile, wantsOptimizer, writeModel } from "../files/model-file.js";
import type { Metadata } from "../model.js";
import { refuse } from "../options.js";
import type { Raw } from "../runtime/core.js";
import { copyOut } from "../runtime/named-arrays.js";
import { isOptionalPart, type ScalingName, type ScalingState, scalings, statesOf, weightsOf } from "./scaling.js";
import type { MatrixNetConfig, Optimizer, SaveOptions } from "./types.js";

export interface SavedConfig {
  network: MatrixNetConfig;
  scaling: Record<ScalingName, ScalingState>;
  /** Whose state the file holds. */
  optimizerState?: Optimizer;
}

const isOptimizerState = (name: string) => name.startsWith("optimizer.");
const isStreamState = (name: string) => /^optimizer\.(input|target)\./.test(name);

export function save(net: Raw.MatrixNet, metadata: Metadata, options: SaveOptions): Uint8Array<ArrayBuffer> {
  const withOptimizer = wantsOptimizer(options);
  const config: SavedConfig = {
    network: net.options(),
    scaling: statesOf(net),
    ...(withOptimizer && { optimizerState: net.currentOptimizer() }),
  };
  const tensors = { ...weightsOf(net), ...(withOptimizer && copyOut(net.trainingState())) };
  return writeModel("MatrixNet", { config, tensors }, metadata, options);
}

export function restore(net: Raw.MatrixNet, { config, tensors }: ModelFile<SavedConfig>): void {
  const part = (ofState: boolean) =>
    Object.fromEntries(Object.entries(tensors).filter(([name]) => ofState === isOptimizerState(name)));
  const stateOf = (name: ScalingName) =>
    config.scaling?.[name] ?? refuse("scaling", config.scaling, "each scaling's state");
  const isBlank = (name: string) => scalings.some((each) => name.startsWith(`${each}.`) && stateOf(each) === "blank");
  fill(net.weights(), part(false), (name) => isBlank(name) || isOptionalPart(name));
  net.useOptimizer(config.optimizerState);
  for (const name of scalings) {
    // A classifier's targets are labels, which are never scaled.
    if (name === "input" || "target.offset" in tensors) net.declareScaling(name === "target", stateOf(name));
    if (`optimizer.${name}.window` in tensors) net.resumeStream(name === "target");
  }
  fill(net.trainingState(), part(true), (name) => config.optimizerState === undefined || isStreamState(name));
}
