import type { Batch } from "../batch.js";
import type { Raw } from "../runtime/core.js";
import { scratch, take, write } from "../runtime/heap.js";
import type { NumberArray } from "../tensor.js";
import { isBytes } from "./samples.js";

type Call = "predict" | "classify";

// Large batches go through the heap in runs of about this many values, which stay in cache and do not grow it.
const valuesPerRun = 2 ** 18;
const fewestPerRun = 32;
// From here on, the core asks for the samples a few at a time, and its other threads work during the copying.
const fewestValuesFetched = 4096;

function run(net: Raw.MatrixNet, call: Call, data: NumberArray, first: number, count: number, width: number) {
  const bytes = isBytes(data);
  const [from, to] = [bytes ? "u8" : "f32", call === "predict" ? "f32" : "i32"] as const;
  try {
    const outputs = scratch.reserve(to, count * width, "The result");
    const inputs = scratch.reserve(from, data.length, "x");
    const size = data.length / count;
    const fetch =
      count > 1 && data.length >= fewestValuesFetched
        ? (start: number, end: number) =>
            write(from, inputs + start * size * (bytes ? 1 : 4), data.subarray(start * size, end * size))
        : undefined;
    if (!fetch) write(from, inputs, data);
    net[call](count, inputs, bytes, first, fetch, outputs);
    return take(to, outputs, count * width);
  } finally {
    scratch.release();
  }
}

/** The answers to a batch, `width` numbers for each sample. */
export function infer(
  net: Raw.MatrixNet,
  call: Call,
  { data, count }: Batch,
  width: number,
): Float32Array | Int32Array {
  const size = data.length / Math.max(count, 1);
  const perRun = Math.max(fewestPerRun, Math.floor(valuesPerRun / Math.max(size, width)));
  if (count <= perRun) return run(net, call, data, 0, count, width);
  const result = new (call === "predict" ? Float32Array : Int32Array)(count * width);
  for (let first = 0; first < count; first += perRun) {
    const values = data.subarray(first * size, (first + perRun) * size);
    result.set(run(net, call, values, first, Math.min(perRun, count - first), width), first * width);
  }
  return result;
}
