import { checkNames, refuse } from "../options.js";

export interface RangeOptions {
  /** Takes a value outside the model's range as the nearest end of it. Default: false, which is an error. */
  clamp?: boolean;
}

export function wantsClamp(options: RangeOptions | undefined): boolean {
  if (options === undefined) return false;
  checkNames(options, ["clamp"]);
  const { clamp = false } = options;
  return typeof clamp === "boolean" ? clamp : refuse("clamp", clamp, "true or false");
}
