import type { Pixels } from "../io/image.js";
import type { JobOptions } from "../runtime/job.js";
import type { Tensor, TensorLike } from "../tensor.js";

export interface Point {
  x: number;
  y: number;
}

/** What each kind of classifier takes. */
export interface Samples {
  /** `[channels, steps]`, of any length. One channel may be a plain list. */
  series: TensorLike;
  /** The points of one stroke, or a list of strokes. */
  stroke: readonly Point[] | readonly (readonly Point[])[];
  /** An `ImageData`, `[rows, cols]` or `[channels, rows, cols]`, of any size. */
  image: Pixels | TensorLike;
  vector: TensorLike;
}

export type SampleKind = keyof Samples;

export interface ClassifierOptions<Kind extends SampleKind = SampleKind> {
  kind: Kind;
  /** Draws the filters. Default: 1. */
  seed?: number;
}

export type TeachOptions = JobOptions<{ fraction: number }>;

export interface ClassifierSaveOptions {
  /** False leaves the examples out. Such a file classifies the same, but cannot be taught further. Default: true. */
  examples?: boolean;
  /** Any JSON. It comes back as the loaded classifier's `metadata`. */
  metadata?: unknown;
}

export interface Classification {
  /** Null for a sample that is like nothing taught. */
  label: string | null;
  /** Best first. They add up to 1: each is the chance of that class, if the sample is of any. */
  scores: { label: string; probability: number }[];
}

export interface ExampleInfo {
  /** What `add` returned. It stays the same through removals, saving and loading. */
  id: number;
  label: string;
}

/** How each example is classified when it is left out. The only example of a class is not scored. */
export interface ClassifierReport {
  /** From 0 to 1. Null if no class has two examples. */
  accuracy: number | null;
  /** For each class: its different examples, and the share of them that are recognised. */
  classes: { label: string; examples: number; accuracy: number | null }[];
  /** How many examples of `label` are taken for `predicted`, most first. */
  confusions: { label: string; predicted: string; count: number }[];
  /** The examples that look mislabelled, surest first. `probability` is that of `predicted`. */
  suspects: (ExampleInfo & { predicted: string; probability: number })[];
}

/** An example as it was given. A stroke is `[points, 3]`: x, y and the number of the stroke. Large images are reduced. */
export interface Example extends ExampleInfo {
  sample: Tensor;
}
