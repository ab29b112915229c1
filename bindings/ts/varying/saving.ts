import { ValueError } from "../errors.js";
import { fill, type ModelFile, requireHolds } from "../files/model-file.js";
import { blankNet, rawOf } from "../network/matrix-net.js";
import { isOptionalPart, isScaling, scalings } from "../network/scaling.js";
import type { Weights } from "../network/types.js";
import { core, created, type Raw } from "../runtime/core.js";
import type { FloatTensor } from "../runtime/named-arrays.js";
import type { VaryingDescription } from "./types.js";

export type SavedConfig = Omit<VaryingDescription, "layers">;

/** `weights` are those of the local network at any point, for their scaling. */
export function toFile({ layers, ...config }: VaryingDescription, weights: Weights): ModelFile<SavedConfig> {
  const tensors: Record<string, FloatTensor> = Object.fromEntries(
    Object.entries(weights).filter(([name]) => isScaling(name)),
  );
  for (const [index, { grid, functions, core }] of layers.entries()) {
    tensors[`layers.${index}.core`] = core;
    for (const [axis, knots] of grid.entries()) {
      tensors[`grid.${axis}`] = { shape: [knots.length], data: knots };
      tensors[`layers.${index}.functions.${axis}`] = functions[axis] as FloatTensor;
    }
  }
  return { config, tensors };
}

export function restore({ config, tensors }: ModelFile<SavedConfig>): Raw.VaryingModel {
  const get = (name: string) => {
    const tensor = tensors[name];
    if (!tensor) throw new ValueError(`it lacks "${name}".`);
    return tensor;
  };
  requireHolds(tensors, core().countParameters(config.local));
  const local = blankNet(config.local);
  try {
    const scaling = Object.fromEntries(Object.entries(tensors).filter(([name]) => isScaling(name)));
    fill(rawOf(local).weights(), scaling, (name) => !isScaling(name) || isOptionalPart(name));
    for (const name of scalings) rawOf(local).declareScaling(name === "target", "fixed");
    const axes = get("layers.0.core")
      .shape.slice(0, -1)
      .map((_, axis) => axis);
    const layers = local.layers.map((_, index) => ({
      grid: axes.map((axis) => get(`grid.${axis}`).data),
      functions: axes.map((axis) => get(`layers.${index}.functions.${axis}`)),
      core: get(`layers.${index}.core`),
    }));
    return created(core().assembleVaryingModel(rawOf(local), layers, config.names, config.dynamics));
  } finally {
    local.dispose();
  }
}
