import { checkNames } from "../options.js";
import { created, type Raw } from "../runtime/core.js";
import type { Handle } from "../runtime/handle.js";
import { Arena } from "../runtime/heap.js";
import { checkJobOptions, runJob } from "../runtime/job.js";
import { type PlacedSamples, placeSamples, type SampleShapes } from "./samples.js";
import type { EpochRecord, FitOptions, FitProgress, History, Metrics } from "./types.js";

interface Plan extends Pick<History, "optimizer" | "batchSize" | "learningRate" | "outliers"> {
  epochs: number;
  samplesPerEpoch: number;
}

interface Slice {
  finished: boolean;
  samples: number;
  recent?: Metrics;
  epoch?: { training: Metrics; validation?: Metrics; seconds: number };
  bestEpoch?: number;
}

function placeValidation(arena: Arena, { validation }: FitOptions, shapes: SampleShapes): PlacedSamples {
  if (validation === undefined || typeof validation === "number") return [0, 0, 0, 0, 0];
  checkNames(validation, ["x", "y"], "validation");
  return placeSamples(arena, validation.x, validation.y, shapes, "validation.");
}

async function train(
  training: Raw.Training,
  options: FitOptions,
  started: number,
  requireAlive: () => void,
): Promise<History> {
  const { epochs, samplesPerEpoch, ...settings } = training.plan() as Plan;
  const history: History = { epochs: [], seconds: 0, samplesPerSecond: 0, stoppedEarly: false, ...settings };
  let recent: Metrics = { loss: Number.NaN };
  await runJob<FitProgress>(options, (seconds) => {
    requireAlive();
    const { finished, samples, epoch, ...slice } = training.resume(seconds) as Slice;
    recent = slice.recent ?? recent;
    history.seconds = (performance.now() - started) / 1000;
    // Browsers round their clocks, so a tiny fit can seem to take no time.
    history.samplesPerSecond = samples / Math.max(history.seconds, 1e-6);
    if (slice.bestEpoch) history.bestEpoch = slice.bestEpoch;
    const progress: FitProgress = {
      ...recent,
      epoch: history.epochs.length + 1,
      epochs,
      fraction: finished ? 1 : samples / (epochs * samplesPerEpoch),
      samples,
      samplesPerSecond: history.samplesPerSecond,
      seconds: history.seconds,
    };
    if (epoch) {
      const { training: metrics, ...rest } = epoch;
      const record: EpochRecord = { ...metrics, ...rest };
      history.epochs.push(record);
      progress.completed = record;
    }
    return { finished, progress };
  });
  history.stoppedEarly = history.epochs.length < epochs;
  return history;
}

export function fit(
  handle: Handle<Raw.MatrixNet>,
  shapes: SampleShapes,
  x: unknown,
  y: unknown,
  options: FitOptions,
): Promise<History> {
  const started = performance.now();
  return handle.during("fit", async (net) => {
    checkJobOptions(options);
    const arena = new Arena();
    let training: Raw.Training | undefined;
    try {
      training = created(
        net.startFit(...placeSamples(arena, x, y, shapes), ...placeValidation(arena, options, shapes), options),
      );
      return await train(training, options, started, () => handle.get());
    } finally {
      training?.delete();
      arena.release();
    }
  });
}
