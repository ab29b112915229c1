import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { type Host, type InitOptions, initOn, type Runtime } from "./runtime/init.js";
import { packaged } from "./wasm-files.js";

export * from "./api.js";

const node: Host = {
  cores: availableParallelism,
  threadObstacle: () => undefined,
  compile: async (location) =>
    WebAssembly.compile(await readFile(String(location).startsWith("file:") ? new URL(location) : location)),
  // The threaded glue awaits at its top level; imported statically, it would keep `require("modenet")` from working.
  glue: async (threaded) =>
    (await (threaded ? import("./wasm/threaded-node.js") : import("./wasm/single-node.js"))).default,
  packaged,
};

export function init(options?: InitOptions): Promise<Runtime> {
  return initOn(node, options);
}
