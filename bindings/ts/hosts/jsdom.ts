import { browser } from "./browser.js";
import type { Host } from "./host.js";

/**
 * A page that is simulated in Node, as in Jest's jsdom. It is given the browser's entry, but has no `fetch`.
 * Node's modules come from `process`, since a bundler would try to follow an import.
 */
export function jsdom(node: NodeJS.Process): Host {
  return {
    ...browser,
    cores: () => 1,
    threadObstacle: () => "A simulated page has no workers.",
    async compile(location) {
      if (!String(location).startsWith("file:")) return browser.compile(location);
      return WebAssembly.compile(await node.getBuiltinModule("fs/promises").readFile(new URL(location)));
    },
  };
}
