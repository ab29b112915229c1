import { type Remote, wrap } from "comlink";
import type { Api } from "../worker.js";

const worker = new Worker(new URL("../worker.ts", import.meta.url), { type: "module" });

/** All computing happens in the worker. */
export const engine = wrap(worker) as unknown as Pick<Remote<Api>, "init"> & {
  [View in "digits" | "varying" | "tracking"]: Remote<Api[View]>;
};

export const runtime = new Promise<Awaited<ReturnType<Api["init"]>>>((resolve, reject) => {
  worker.addEventListener("error", () => reject(new Error("The worker could not start. Try reloading the page.")));
  engine.init().then(resolve, reject);
});
