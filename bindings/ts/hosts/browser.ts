import { download } from "./download.js";
import type { Host, Thread } from "./host.js";

const workerAdvice =
  "Serve a copy of modenet/dist/wasm/worker.js from the page's own origin, with the page's headers, and pass its URL " +
  "to init as workerUrl.";

function createWorker(workerUrl: string | URL | undefined): Worker {
  try {
    // The glue knows by this name that it is to be a thread. Bundlers find the script only when the call is written out
    // like this. Its path is from dist/web.js.
    return workerUrl === undefined
      ? new Worker(new URL("./wasm/worker.js", import.meta.url), { type: "module", name: "em-pthread" })
      : new Worker(workerUrl, { type: "module", name: "em-pthread" });
  } catch (cause) {
    throw new Error(`A worker could not be created (${(cause as Error).message}). ${workerAdvice}`, { cause });
  }
}

export const browser: Host = {
  cores: () => navigator.hardwareConcurrency || 1,
  threadObstacle: () =>
    globalThis.crossOriginIsolated
      ? undefined
      : "Threads need cross-origin isolation: serve the page with Cross-Origin-Opener-Policy: same-origin " +
        "and Cross-Origin-Embedder-Policy: require-corp.",
  compile: download,
  startWorker(onFailure, workerUrl) {
    const worker = createWorker(workerUrl);
    const thread: Thread = {
      postMessage: (message) => worker.postMessage(message),
      terminate: () => worker.terminate(),
    };
    worker.onmessage = (event) => thread.onmessage?.(event);
    worker.onerror = (event) => {
      event.preventDefault();
      // A script that cannot be fetched gives an event with no message.
      onFailure(new Error(event.message || `A worker failed to load. ${workerAdvice}`));
    };
    return thread;
  },
};
