import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { download } from "./download.js";
import type { Host, Thread } from "./host.js";

/** node-worker.ts as one script, which the build puts here. A worker that needs no file survives any bundler. */
declare const NODE_WORKER_SOURCE: string;

/** Node, and Bun and Deno, which have its modules. */
export const node: Host = {
  cores: availableParallelism,
  threadObstacle: () => undefined,
  async compile(location) {
    const text = String(location);
    if (/^https?:/i.test(text)) return download(text);
    return WebAssembly.compile(await readFile(text.startsWith("file:") ? new URL(text) : text));
  },
  startWorker(onFailure) {
    const worker = new Worker(NODE_WORKER_SOURCE, { eval: true });
    const thread: Thread = {
      postMessage: (message) => worker.postMessage(message),
      terminate: () => worker.terminate(),
    };
    worker.on("message", (data) => thread.onmessage?.({ data }));
    worker.on("error", onFailure);
    // The threads never end, and must not keep the process alive.
    worker.unref();
    return thread;
  },
};
