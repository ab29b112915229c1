import { fill, type ModelFile } from "../files/model-file.js";
import { isOptionalPart } from "../network/scaling.js";
import { keysOf, refuse } from "../options.js";
import { core, created } from "../runtime/core.js";
import type { FloatTensor } from "../runtime/named-arrays.js";
import { sizeOf, type Tensor } from "../tensor.js";
import { type Examples, requireLabel } from "./examples.js";
import { Fitted, type Layout } from "./fitted.js";
import { readSample, requireFinite } from "./samples.js";
import type { ClassifierOptions, ClassifierReport, Example, SampleKind } from "./types.js";

export interface SavedConfig extends Required<ClassifierOptions> {
  /** Missing if they were left out. Their values lie end to end in the tensor "examples". */
  examples?: { id: number; label: string; shape: number[] }[];
  nextId: number;
  /** Missing before the first fit. `removed` are the classes that it has, but must no longer answer. */
  fitted?: { layout: Layout; report: ClassifierReport; removed: string[] };
}

export function packExamples(examples: Example[]): FloatTensor {
  const size = examples.reduce((sum, { sample }) => sum + sample.data.length, 0);
  const data = examples.some(({ sample }) => sample.data instanceof Float64Array)
    ? new Float64Array(size)
    : new Float32Array(size);
  let offset = 0;
  for (const { sample } of examples) {
    data.set(sample.data, offset);
    offset += sample.data.length;
  }
  return { shape: [size], data };
}

function checked(kind: SampleKind, sample: Tensor): Tensor {
  if (kind !== "stroke") return readSample(kind, sample);
  const { shape } = sample;
  if (shape.length !== 2 || shape[0] === 0 || shape[1] !== 3) refuse("a stroke's shape", shape, "[points, 3]");
  requireFinite(sample);
  return sample;
}

export function unpackExamples(into: Examples, { config, tensors }: ModelFile<SavedConfig>): void {
  const { examples = [], nextId } = config;
  const values = tensors.examples?.data ?? new Float32Array();
  if (!Array.isArray(examples) || !Number.isSafeInteger(nextId))
    refuse("examples", examples, "a list, with the next id");
  let offset = 0;
  for (const example of examples) {
    if (!Array.isArray(example?.shape) || !Number.isSafeInteger(example.id) || into.get(example.id))
      refuse("an example", example, "{ id, label, shape }, with an id of its own");
    const data = values.subarray(offset, offset + sizeOf(example.shape));
    into.add(checked(config.kind, { shape: example.shape, data }), example.label, example.id);
    offset += data.length;
  }
  into.nextId = Math.max(into.nextId, nextId);
}

export function restoreFitted({ config: { kind, seed, fitted }, tensors }: ModelFile<SavedConfig>): Fitted | undefined {
  if (fitted === undefined) return undefined;
  const { layout, report, removed } = fitted ?? {};
  if (
    !keysOf(layout) ||
    ![report?.classes, report?.confusions, report?.suspects, removed].every(Array.isArray) ||
    report.classes.length !== layout.classes
  )
    refuse("fitted", fitted, "a layout, and a report with each of its classes");
  for (const each of report.classes) requireLabel(each?.label);
  const { examples: _, ...arrays } = tensors;
  const restored = new Fitted(created(core().createClassifier({ ...layout, kind, seed })), { kind, seed }, report);
  try {
    fill(restored.handle.get().arrays(false), arrays, isOptionalPart);
    restored.handle.get().declare();
    return restored;
  } catch (error) {
    restored.handle.dispose();
    throw error;
  }
}
