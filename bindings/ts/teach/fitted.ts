import { isOptionalPart } from "../network/scaling.js";
import type { Weights } from "../network/types.js";
import { core, created, type Raw } from "../runtime/core.js";
import { Handle } from "../runtime/handle.js";
import { Arena, scratch, take } from "../runtime/heap.js";
import { runJob } from "../runtime/job.js";
import { copyOut, type NamedWindow } from "../runtime/named-arrays.js";
import type { Tensor } from "../tensor.js";
import { reportOn } from "./report.js";
import { placeSamples, requireChannels } from "./samples.js";
import type { ClassifierOptions, ClassifierReport, Example, TeachOptions } from "./types.js";

/** The sizes of a classifier in the core. Samples are brought to `[channels, places]`. */
export type Layout = Required<ClassifierOptions> & Record<"channels" | "places" | "classes" | "landmarks", number>;

// A bank's weights, its head and its landmarks take about this much.
const usualBytes = 2 ** 21;

/** What one fit made. Its classes are those of its report. */
export class Fitted {
  readonly handle: Handle<Raw.Classifier>;
  readonly layout: Layout;
  readonly report: ClassifierReport;
  readonly labels: string[];

  constructor(raw: Raw.Classifier, options: Required<ClassifierOptions>, report: ClassifierReport) {
    this.handle = new Handle(raw, "Classifier", usualBytes);
    this.layout = { ...options, ...raw.layout() };
    this.report = report;
    this.labels = report.classes.map(({ label }) => label);
  }

  static async from(
    examples: Example[],
    settings: Required<ClassifierOptions>,
    options: TeachOptions,
    requireAlive: () => void,
  ): Promise<Fitted> {
    const labels = [...new Set(examples.map(({ label }) => label))];
    const arena = new Arena();
    let started: Raw.Teaching | undefined;
    try {
      const table = placeSamples(
        arena,
        examples.map(({ sample }) => sample),
        examples.map(({ label }) => labels.indexOf(label)),
      );
      const teaching = created(core().startTeaching({ ...settings, classes: labels.length }, examples.length, table));
      started = teaching;
      await runJob(options, (seconds) => {
        requireAlive();
        const fraction = teaching.resume(seconds);
        return { finished: fraction === 1, progress: { fraction } };
      });
      requireAlive();
      const report = reportOn(examples, labels, teaching.leftOutProbabilities());
      return new Fitted(created(teaching.takeClassifier()), settings, report);
    } finally {
      started?.delete();
      arena.release();
    }
  }

  /** Takes a sample that has been read. */
  classify(sample: Tensor): { isStrange: boolean; probabilities: Float32Array } {
    const { kind, channels, classes } = this.layout;
    requireChannels(kind, sample, channels);
    try {
      const address = scratch.reserve("f32", classes, "The probabilities");
      const isStrange = this.handle.get().classify(placeSamples(scratch, [sample]), address) > 0;
      return { isStrange, probabilities: take("f32", address, classes) };
    } finally {
      scratch.release();
    }
  }

  /** What was learned, without the parts of the scaling that have no effect. */
  arrays(): Weights {
    const windows = this.handle.get().arrays(false) as NamedWindow[];
    const isUsed = (name: string) => windows.some((window) => window.name === name && window.data.some(Boolean));
    const isIdle = (name: string) =>
      isOptionalPart(name) && !isUsed(name.replace(/log\w+/, "logFactor").replace("Scale", ""));
    return copyOut(windows.filter(({ name }) => !isIdle(name)));
  }
}
