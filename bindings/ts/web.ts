import { type Host, type InitOptions, initOn, type Runtime } from "./runtime/init.js";
import single from "./wasm/single-web.js";
import threaded from "./wasm/threaded-web.js";
import { packaged } from "./wasm-files.js";

export * from "./api.js";

const browser: Host = {
  cores: () => navigator.hardwareConcurrency || 1,
  threadObstacle: () =>
    globalThis.crossOriginIsolated
      ? undefined
      : "Threads need cross-origin isolation: serve the page with Cross-Origin-Opener-Policy: same-origin " +
        "and Cross-Origin-Embedder-Policy: require-corp.",
  async compile(location) {
    const response = await fetch(location);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    // Streaming lets the browser cache the compiled code, but it insists on a content type that some hosts lack.
    const typed = response.headers.get("content-type") === "application/wasm";
    return typed ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
  },
  glue: (wantsThreads) => (wantsThreads ? threaded : single),
  packaged,
};

/** Loads the best WebAssembly build that works here. Later calls give the first one's result. */
export function init(options?: InitOptions): Promise<Runtime> {
  return initOn(browser, options);
}
