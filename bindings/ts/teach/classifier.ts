import { DisposedError, ValueError } from "../errors.js";
import { type ModelBytes, readModel, writeModel } from "../files/model-file.js";
import { Model } from "../model.js";
import { checkNames, describe, refuse, suggestion } from "../options.js";
import { checkJobOptions } from "../runtime/job.js";
import type { Tensor } from "../tensor.js";
import { Examples } from "./examples.js";
import { Fitted } from "./fitted.js";
import { type ClassifierParts, inputShapeOf, partsOf } from "./parts.js";
import { kinds, readSample, requireChannels, shaped } from "./samples.js";
import { packExamples, restoreFitted, type SavedConfig, unpackExamples } from "./saving.js";
import type {
  Classification,
  ClassifierOptions,
  ClassifierReport,
  ClassifierSaveOptions,
  Example,
  ExampleInfo,
  SampleKind,
  Samples,
  TeachOptions,
} from "./types.js";

/** Learns named classes from a handful of examples each, and says when a sample is none of them. */
export class Classifier<Kind extends SampleKind = SampleKind> extends Model {
  readonly kind: Kind;
  readonly #seed: number;
  /** Missing once it is disposed. */
  #held: Examples | undefined;
  #hasExamples = true;
  #fitted: Fitted | undefined;
  /** Without examples, only this tells which classes of the fit have gone. */
  #removed: string[] = [];
  #lastFit: Promise<unknown> | undefined;

  constructor(options: ClassifierOptions<Kind>) {
    super();
    checkNames(options, ["kind", "seed"]);
    const { kind, seed = 1 } = options;
    if (!kinds.includes(kind)) refuse("kind", kind, '"series", "stroke", "image" or "vector"');
    if (!Number.isSafeInteger(seed)) refuse("seed", seed, "a whole number");
    this.kind = kind;
    this.#seed = seed;
    this.#held = new Examples(kind);
  }

  /** Opens a saved classifier, ready to classify if it had been fitted. `load<"stroke">` tells TypeScript its kind. */
  static load<Kind extends SampleKind = SampleKind>(bytes: ModelBytes): Classifier<Kind> {
    return readModel<SavedConfig, Classifier<Kind>>(bytes, "Classifier", (file) => {
      const { kind, seed, examples, fitted } = file.config;
      const loaded = new Classifier({ kind: kind as Kind, seed });
      unpackExamples(loaded.#examples, file);
      loaded.#fitted = restoreFitted(file);
      loaded.#hasExamples = examples !== undefined || !fitted;
      loaded.#removed = fitted?.removed ?? [];
      return loaded;
    });
  }

  get #examples(): Examples {
    if (!this.#held) throw new DisposedError("This Classifier has been disposed.");
    return this.#held;
  }

  #teachable(call: string): Examples {
    const examples = this.#examples;
    if (this.#hasExamples) return examples;
    throw new ValueError(
      `${call} needs the examples, but this classifier was saved without them, and would forget all that it knows.`,
    );
  }

  #ready(call: string): Fitted {
    const { labels } = this;
    if (this.#fitted?.labels.some((label) => labels.includes(label))) return this.#fitted;
    throw new ValueError(`${call} needs a classifier that has been fitted. Add examples, and await fit() first.`);
  }

  /** The names of the classes, in the order in which they came. */
  get labels(): string[] {
    const { labels } = this.#examples;
    return this.#hasExamples ? labels : (this.#fitted?.labels ?? []).filter((label) => !this.#removed.includes(label));
  }

  get examples(): ExampleInfo[] {
    return this.#examples.all.map(({ id, label }) => ({ id, label }));
  }

  /** How well the last fit did on examples that were left out of it. Undefined before the first. */
  get report(): ClassifierReport | undefined {
    return this.#fitted && JSON.parse(JSON.stringify(this.#fitted.report));
  }

  /** Keeps a copy of an example, which counts from the next `fit` on. Returns its id. */
  add(sample: Samples[Kind], label: string): number {
    return this.#teachable("add").add(readSample(this.kind, sample), label);
  }

  #example(id: number): Example {
    return this.#examples.get(id) ?? refuse("id", id, "that of an example, as add returned it");
  }

  /** A copy of an example, to show it. */
  example(id: number): Example {
    const { label, sample } = this.#example(id);
    return { id, label, sample: { shape: [...sample.shape], data: sample.data.slice() } };
  }

  /** Removes a class by its label, which is then never answered, or one example by its id. */
  remove(which: string | number): void {
    const { labels } = this;
    if (typeof which !== "number" && !labels.includes(which))
      throw new ValueError(`There is no class ${describe(which)}.${suggestion(String(which), labels)}`);
    const gone =
      typeof which === "number" ? [this.#example(which)] : this.#examples.all.filter(({ label }) => label === which);
    for (const example of gone) this.#examples.delete(example);
    if (!this.#hasExamples) this.#removed.push(which as string);
  }

  /** Learns from all the examples. Until it ends, or if it fails, the last fit answers. Calls that overlap take turns. */
  async fit(options: TeachOptions = {}): Promise<ClassifierReport> {
    checkJobOptions(options);
    checkNames(options, ["signal", "onProgress"]);
    const examples = this.#teachable("fit").distinct();
    if (examples.length === 0) throw new ValueError("fit needs at least one example. Call add(sample, label) first.");
    const run = async () => {
      const fitted = await Fitted.from(examples, { kind: this.kind, seed: this.#seed }, options, () => this.#examples);
      this.#fitted?.handle.dispose();
      this.#fitted = fitted;
      return this.report as ClassifierReport;
    };
    const fit = this.#lastFit ? this.#lastFit.then(run, run) : run();
    this.#lastFit = fit;
    return fit;
  }

  classify(sample: Samples[Kind]): Classification {
    const fitted = this.#ready("classify");
    const { isStrange, probabilities } = fitted.classify(readSample(this.kind, sample));
    const present = new Set(this.labels);
    const all = fitted.labels
      .map((label, k) => ({ label, probability: probabilities[k] as number }))
      .sort((a, b) => b.probability - a.probability);
    const scores = all.filter(({ label }) => present.has(label));
    const total = scores.reduce((sum, { probability }) => sum + probability, 0);
    for (const score of scores) score.probability /= total;
    return { label: isStrange || scores[0] !== all[0] ? null : (scores[0]?.label as string), scores };
  }

  /** A sample as a model that was exported without a `length` takes it. */
  inputOf(sample: Samples[Kind]): Tensor<Float32Array> {
    const { layout } = this.#ready("inputOf");
    const read = readSample(this.kind, sample);
    requireChannels(this.kind, read, layout.channels);
    return { shape: inputShapeOf(layout), data: new Float32Array(shaped(layout, read).data) };
  }

  /** @internal What the classifier computes, for the exporters. */
  parts(length?: number): ClassifierParts {
    const fitted = this.#ready("An export");
    const { labels } = this;
    if (fitted.labels.some((label) => !labels.includes(label)))
      throw new ValueError(
        "A class has been removed since the last fit, which an export would still answer. Fit first.",
      );
    return partsOf(fitted, length);
  }

  /** A safetensors file, for `Classifier.load`. */
  save(options: ClassifierSaveOptions = {}): Uint8Array<ArrayBuffer> {
    checkNames(options, ["examples", "metadata"]);
    const { examples: withExamples = true, ...others } = options;
    if (typeof withExamples !== "boolean") refuse("examples", withExamples, "true or false");
    const { labels } = this;
    const fitted = withExamples ? this.#fitted : this.#ready("Saving without the examples");
    const examples = withExamples && this.#hasExamples ? this.#examples.all : undefined;
    const config: SavedConfig = {
      kind: this.kind,
      seed: this.#seed,
      nextId: this.#examples.nextId,
      examples: examples?.map(({ id, label, sample }) => ({ id, label, shape: sample.shape })),
      fitted: fitted && {
        layout: fitted.layout,
        report: fitted.report,
        removed: fitted.labels.filter((label) => !labels.includes(label)),
      },
    };
    const tensors = { ...fitted?.arrays(), ...(examples && { examples: packExamples(examples) }) };
    return writeModel("Classifier", { config, tensors }, this.metadata, others);
  }

  /** Frees the classifier's memory now. A fit in progress rejects with a `DisposedError`. */
  dispose(): void {
    this.#fitted?.handle.dispose();
    this.#held = this.#fitted = undefined;
  }

  get [Symbol.toStringTag](): string {
    return "Classifier";
  }
}
