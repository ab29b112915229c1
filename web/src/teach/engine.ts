import { proxy } from "comlink";
import { Classifier, init } from "modenet";
import { exporterOf } from "../shared/exporting.js";
import type { Kind, Lesson, Sample } from "./lesson.js";

/** A handle to a classifier of the lesson. A fit takes milliseconds, so each change makes a new one. */
export async function learn(kind: Kind, lesson: Lesson, signal: AbortSignal) {
  await init();
  const classifier = new Classifier({ kind });
  const ids = new Map<number, string>();
  for (const { name, examples } of lesson)
    for (const { id, sample } of examples) ids.set(classifier.add(sample, name), id);
  const started = performance.now();
  const { accuracy, suspects } = await classifier.fit({ signal });
  return proxy({
    summary: {
      accuracy,
      seconds: (performance.now() - started) / 1000,
      /** For each example that looks mislabelled, the gesture that it is more like. */
      suspects: new Map(suspects.map(({ id, predicted }) => [ids.get(id), predicted])),
    },
    classify: (sample: Sample) => classifier.classify(sample),
    export: exporterOf(classifier),
  });
}

export type Learned = Awaited<ReturnType<typeof learn>>;
