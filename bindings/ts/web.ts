import { browser } from "./hosts/browser.js";
import { jsdom } from "./hosts/jsdom.js";
import { type InitOptions, initOn, type Runtime } from "./runtime/init.js";

export * from "./api.js";

/** Loads the best WebAssembly build that works here. Later calls give the first one's result. */
export function init(options?: InitOptions): Promise<Runtime> {
  const node: Partial<NodeJS.Process> | undefined = globalThis.process;
  const isSimulated = typeof Worker === "undefined" && node?.getBuiltinModule;
  return initOn(isSimulated ? jsdom(node as NodeJS.Process) : browser, options);
}
