import type { Batch } from "../batch.js";
import type { NumberArray } from "../tensor.js";
import { type ArrayOf, arrayOf, peek, scratch, take, widthOf, write } from "./heap.js";

/** Brings the samples [start, end) of a run into the heap. */
type Fetch = (start: number, end: number) => void;

export type AnswerType = "f32" | "f64" | "i32";

/** A call into the core that answers `count` samples, which start at `first` in the user's batch. */
export interface Question<Answer extends AnswerType> {
  from: "u8" | "f32" | "f64";
  to: Answer;
  /** Numbers in one sample's answer. */
  width: number;
  ask(count: number, inputs: number, first: number, fetch: Fetch | undefined, outputs: number): void;
}

// Large batches go through the heap in runs of about this many values, which stay in cache and do not grow it.
const valuesPerRun = 2 ** 18;
const fewestPerRun = 32;
// From here on, the core asks for the samples a few at a time, and its other threads work during the copying.
const fewestValuesFetched = 4096;

/** Returns the answers' address in `scratch`. */
function run({ from, to, width, ask }: Question<AnswerType>, data: NumberArray, first: number, count: number) {
  const outputs = scratch.reserve(to, count * width, "The result");
  if (count < 2 || data.length < fewestValuesFetched) {
    ask(count, scratch.put(from, data, "x"), first, undefined, outputs);
    return outputs;
  }
  const inputs = scratch.reserve(from, data.length, "x");
  const size = data.length / count;
  const fetch: Fetch = (start, end) =>
    write(from, inputs + start * size * widthOf(from), data.subarray(start * size, end * size));
  ask(count, inputs, first, fetch, outputs);
  return outputs;
}

export function answerInRuns<To extends AnswerType>({ data, count }: Batch, question: Question<To>): ArrayOf<To> {
  const { to, width } = question;
  const size = data.length / Math.max(count, 1);
  const perRun = Math.max(fewestPerRun, Math.floor(valuesPerRun / Math.max(size, width)));
  try {
    if (count <= perRun) return take(to, run(question, data, 0, count), count * width);
    const result = arrayOf(to, count * width);
    for (let first = 0; first < count; first += perRun) {
      const taken = Math.min(perRun, count - first);
      const outputs = run(question, data.subarray(first * size, (first + taken) * size), first, taken);
      result.set(peek(to, outputs, taken * width), first * width);
      scratch.release();
    }
    return result;
  } finally {
    scratch.release();
  }
}
