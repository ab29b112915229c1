import threaded from "../wasm/threaded.js";

// Makes a worker of Node's look like a browser's, which is what the glue expects. The import is dynamic because this
// script is evaluated as CommonJS or as an ES module, according to the flags of the process.
import("node:worker_threads").then(({ parentPort }) => {
  const scope = {
    self: globalThis,
    name: "em-pthread",
    WorkerGlobalScope: Object,
    onmessage: undefined,
    postMessage: (message: unknown) => parentPort?.postMessage(message),
  };
  // Bun and Deno have some of these already. Assigned to, their own `onmessage` would deliver each message twice.
  Object.defineProperties(globalThis, Object.getOwnPropertyDescriptors(scope));
  parentPort?.on("message", (data) => self.onmessage?.({ data } as MessageEvent));
  return threaded();
});
