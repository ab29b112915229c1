import { type Remote, wrap } from "comlink";
import type { Runtime } from "modenet";
import type { Areas } from "../worker.js";
import { allowSignals } from "./signals.js";

allowSignals();
const worker = new Worker(new URL("../worker.ts", import.meta.url), { type: "module" });

/**
 * All computing happens in the worker, which has no "current model". Each call that makes a model returns a handle to
 * that one, so nothing that is asked of a handle can be answered by another model.
 */
export const engine = wrap(worker) as unknown as { [Area in keyof Areas]: Remote<Areas[Area]> };

export const runtime = new Promise<Runtime>((resolve, reject) => {
  worker.addEventListener("error", () => reject(new Error("The worker could not start. Try reloading the page.")));
  engine.library.init().then(resolve, reject);
});

/** A handle to something in the worker, beside a copy of its summary that the page can read at once. */
export type Held<Thing extends { summary: unknown }> = Thing["summary"] & { remote: Remote<Thing> };

export async function hold<Thing extends { summary: object }>(making: Promise<Remote<Thing>>): Promise<Held<Thing>> {
  const remote = await making;
  return { ...((await remote.summary) as Thing["summary"]), remote };
}
