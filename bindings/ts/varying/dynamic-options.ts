import { ValueError } from "../errors.js";
import { isList } from "../options.js";
import type { DynamicOptions } from "./dynamic-types.js";
import type { VaryingOptions } from "./types.js";

/** Takes the forms that `fit` allows to those of the core: a list of hidden layers is one layer of all their units. */
export function plainOptions(options: DynamicOptions): DynamicOptions {
  if (typeof options !== "object" || options === null || isList(options)) return options;
  const { local, method = "joint", ...plain } = options as VaryingOptions;
  if (local !== undefined) throw new ValueError("local does not apply to fitDynamic. Use hidden.");
  if (method !== "joint") throw new ValueError('fitDynamic has only the method "joint".');
  const { hidden } = plain;
  if (!Array.isArray(hidden)) return plain;
  const sizes = hidden.flatMap((layer) => layer?.shape ?? layer);
  return { ...plain, hidden: sizes.reduce((sum, size) => sum + size, 0) };
}
