import { node } from "./hosts/node.js";
import { type InitOptions, initOn, type Runtime } from "./runtime/init.js";

export * from "./api.js";

export function init(options?: InitOptions): Promise<Runtime> {
  return initOn(node, options);
}
