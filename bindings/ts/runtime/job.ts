import { refuse } from "../options.js";

export interface JobOptions<Progress> {
  /** Aborting rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called about every 10 ms. If it throws, the job ends with that error. */
  onProgress?: (progress: Progress) => void;
}

const sliceMs = 10;

/** Lets other tasks run: timers, events and I/O. */
export function yieldToEventLoop(): Promise<void> {
  // Bun and Deno deliver one message after another without looking at their timers, and Jest's jsdom has no messages.
  // The module comes from `process`, since a bundler would try to follow an import.
  const timers = globalThis.process?.getBuiltinModule?.("timers");
  return new Promise((resolve) => (timers ? timers.setImmediate(resolve) : afterMessage(resolve)));
}

/** Unlike a timer, a message is not throttled in a hidden tab. */
function afterMessage(callback: () => void): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    callback();
  };
  port2.postMessage(0);
}

/** Call before anything is changed. */
export function checkJobOptions<Progress>(options: JobOptions<Progress>): void {
  if (typeof options !== "object" || options === null) refuse("options", options, "an object");
  const { signal, onProgress } = options;
  if (signal !== undefined && typeof signal?.throwIfAborted !== "function") refuse("signal", signal, "an AbortSignal");
  if (onProgress !== undefined && typeof onProgress !== "function") refuse("onProgress", onProgress, "a function");
  signal?.throwIfAborted();
}

/** Drives a job of the core in slices. `resume` works for at most about so many seconds. */
export async function runJob<Progress>(
  { signal, onProgress }: JobOptions<Progress>,
  resume: (seconds: number) => { finished: boolean; progress: Progress },
): Promise<void> {
  // The caller's own code runs first, so that `fit` returns before any callback is called.
  await undefined;
  for (let sliceEnd = performance.now() + sliceMs; ; ) {
    signal?.throwIfAborted();
    const { finished, progress } = resume(Math.max(sliceEnd - performance.now(), 0) / 1000);
    onProgress?.(progress);
    if (finished) return;
    if (performance.now() < sliceEnd) continue;
    await yieldToEventLoop();
    sliceEnd = performance.now() + sliceMs;
  }
}
