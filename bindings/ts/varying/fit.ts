import { created, type Raw } from "../runtime/core.js";
import { Arena } from "../runtime/heap.js";
import { checkJobOptions, type JobOptions, runJob } from "../runtime/job.js";
import type { VaryingProgress } from "./types.js";

/** Runs the fit that `start` makes. The fit copies its data, so the arena is released at once. */
export async function runFit(
  options: JobOptions<VaryingProgress>,
  start: (arena: Arena) => Raw.VaryingFit | null,
): Promise<Raw.VaryingModel> {
  checkJobOptions(options);
  const arena = new Arena();
  let fit: Raw.VaryingFit;
  try {
    fit = created(start(arena));
  } finally {
    arena.release();
  }
  try {
    await runJob(options, (seconds) => {
      const { finished, ...progress } = fit.resume(seconds);
      return { finished, progress };
    });
    return created(fit.result());
  } finally {
    fit.delete();
  }
}
