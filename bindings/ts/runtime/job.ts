import { refuse } from "../options.js";

export interface JobOptions<Progress> {
  /** Aborting rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called about every 10 ms. If it throws, the job ends with that error. */
  onProgress?: (progress: Progress) => void;
}

const sliceMs = 10;

let nextTask: (callback: () => void) => void;

/** Takes the host's way to call back once the tasks that are waiting have run. */
export function adoptScheduler(scheduler: typeof nextTask): void {
  nextTask = scheduler;
}

/** Lets other tasks run: timers, events and I/O. */
export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => nextTask(resolve));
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
