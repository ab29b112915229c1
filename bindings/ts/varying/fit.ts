import { created, type Raw } from "../runtime/core.js";
import { Arena } from "../runtime/heap.js";
import { checkJobOptions, type JobOptions, runJob } from "../runtime/job.js";
import type { Findings } from "./report.js";
import type { VaryingProgress } from "./types.js";

/** Runs the fit that `start` makes. It reads its data from the arena until it is done. */
export async function runFit(
  options: JobOptions<VaryingProgress>,
  start: (arena: Arena) => Raw.VaryingFit | null,
): Promise<{ model: Raw.VaryingModel; findings: Findings }> {
  checkJobOptions(options);
  const arena = new Arena();
  let fit: Raw.VaryingFit | undefined;
  try {
    const job = created(start(arena));
    fit = job;
    await runJob(options, (seconds) => {
      const { finished, ...progress } = job.resume(seconds);
      return { finished, progress };
    });
    return { findings: job.report(), model: created(job.result()) };
  } finally {
    fit?.delete();
    arena.release();
  }
}
