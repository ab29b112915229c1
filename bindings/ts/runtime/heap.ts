import type { NumberArray } from "../tensor.js";
import { core } from "./core.js";

export interface Memory {
  /** Held by models and running calls. */
  bytesInUse: number;
  /** The size of the WebAssembly heap, which never shrinks. */
  heapBytes: number;
}

export function memory(): Memory {
  return { bytesInUse: core().bytesInUse(), heapBytes: core().heap().buffer.byteLength };
}

function windowsOn(buffer: ArrayBuffer) {
  return {
    u8: new Uint8Array(buffer),
    i32: new Int32Array(buffer),
    f32: new Float32Array(buffer),
    f64: new Float64Array(buffer),
  };
}

type Heap = ReturnType<typeof windowsOn>;
export type Element = keyof Heap;
export type ArrayOf<E extends Element> = Heap[E];

let windows: Heap | undefined;

/** Growth empties the old windows on a plain heap, and leaves them short on a shared one. */
export function heapUpTo(end: number): Heap {
  if (!windows || windows.u8.length < end) windows = windowsOn(core().heap().buffer);
  return windows;
}

export function widthOf(element: Element): number {
  return element === "f64" ? 8 : element === "u8" ? 1 : 4;
}

const scratchBytes = 256 * 1024;
const alignment = 64;

// A loop copies this many sooner than the engine gets `set` or `slice` started.
const fewValues = 32;
const types = { u8: Uint8Array, i32: Int32Array, f32: Float32Array, f64: Float64Array };

export function arrayOf<E extends Element>(element: E, length: number): Heap[E] {
  return new types[element](length) as Heap[E];
}

/** Copies numbers to a place in the heap, converting them. */
export function write(element: Element, address: number, data: NumberArray): void {
  const width = widthOf(element);
  const heap = heapUpTo(address + data.length * width)[element];
  if (data.length > fewValues) heap.set(data, address / width);
  else for (let i = 0, start = address / width; i < data.length; i++) heap[start + i] = data[i] as number;
}

/** Arrays in the heap that live for one call. */
export class Arena {
  #blocks: number[] = [];
  #scratch = 0;
  #used = 0;
  readonly #scratchBytes: number;

  constructor(reusedBytes = 0) {
    this.#scratchBytes = reusedBytes;
  }

  reserve(element: Element, length: number, name: string): number {
    const bytes = Math.ceil((length * widthOf(element) + 1) / alignment) * alignment;
    if (this.#used + bytes > this.#scratchBytes) {
      const address = core().allocate(length * widthOf(element), name);
      this.#blocks.push(address);
      return address;
    }
    this.#scratch ||= core().allocate(this.#scratchBytes, name);
    this.#used += bytes;
    return this.#scratch + this.#used - bytes;
  }

  put(element: Element, data: NumberArray, name: string): number {
    const address = this.reserve(element, data.length, name);
    write(element, address, data);
    return address;
  }

  release(): void {
    this.#used = 0;
    while (this.#blocks.length > 0) core().release(this.#blocks.pop() as number);
  }
}

/** For synchronous calls, which release it before they return. Small arrays reuse one block. */
export const scratch = /* @__PURE__ */ new Arena(scratchBytes);

/** A window on the heap, good until the next call into the core. */
export function peek<E extends Element>(element: E, address: number, length: number): Heap[E] {
  const width = widthOf(element);
  return heapUpTo(address + length * width)[element].subarray(address / width, address / width + length) as Heap[E];
}

/** A copy that the caller owns. */
export function take<E extends Element>(element: E, address: number, length: number): Heap[E] {
  const width = widthOf(element);
  const heap = heapUpTo(address + length * width)[element];
  const start = address / width;
  if (length > fewValues) return heap.slice(start, start + length) as Heap[E];
  const copy = arrayOf(element, length);
  for (let i = 0; i < length; i++) copy[i] = heap[start + i] as number;
  return copy;
}
