import { batchSizes, nameOf, otherShapes, reference } from "../networks.js";
import { table, times } from "../report.js";
import type { Sessions } from "../sessions.js";
import { median, sideBySide } from "../timing.js";

const seconds = 0.06;

/** modenet alone: batch sizes, threads, kinds of input, and start-up. */
export async function calls(sessions: Sessions): Promise<void> {
  const [two, one] = [await sessions.modenet(2), await sessions.modenet(1)];
  const threads = table(
    "Two threads against one: training / prediction",
    "Input",
    ...batchSizes.map((batch) => `Batch ${batch}`),
  );
  for (const network of otherShapes) {
    const cells = [];
    for (const batch of batchSizes) {
      const speeds = await sideBySide(5, {
        fitTwo: () => two.trainingSpeed(network, batch, seconds / 2),
        fitOne: () => one.trainingSpeed(network, batch, seconds / 2),
        predictTwo: () => two.predictionSpeed(network, batch, seconds / 2),
        predictOne: () => one.predictionSpeed(network, batch, seconds / 2),
      });
      cells.push(`${times(speeds.fitTwo / speeds.fitOne)} / ${times(speeds.predictTwo / speeds.predictOne)}`);
    }
    threads(nameOf(network), ...cells);
  }

  const lone = table("One prediction after a pause, when the other thread sleeps: µs", "Batch", "Two threads", "One");
  for (const batch of batchSizes) {
    const speeds = await sideBySide(3, {
      two: () => two.loneCallSpeed(reference, batch),
      one: () => one.loneCallSpeed(reference, batch),
    });
    lone(String(batch), 1e6 / speeds.two, 1e6 / speeds.one);
  }

  const kinds = table("The reference network at batch 64, samples a second", "Input", "fit", "predict");
  for (const kind of ["float32", "float64", "bytes", "nested"] as const) {
    const speeds = await sideBySide(3, {
      fit: () => two.trainingSpeed(reference, 64, 2 * seconds, kind),
      predict: () => two.predictionSpeed(reference, 64, 2 * seconds, kind),
    });
    kinds(kind, speeds.fit, speeds.predict);
  }

  const scale = table("One epoch on images of bytes", "Images", "Seconds", "Heap, MB", "Abort, ms");
  for (const count of [60_000, 600_000]) {
    const run = await (await sessions.modenet()).fitAtScale(count);
    scale(count, run.seconds, run.heapBytes / 1e6, run.abortMs);
  }

  const starts = [];
  for (let run = 0; run < 5; run++) starts.push((await (await sessions.open()).start()).milliseconds);
  table("init() with a warm cache", "Median ms")(median(starts));
}
