import CRC32 from "crc-32";
import { ValueError } from "../errors.js";
import { refuse } from "../options.js";
import { sameShape, type Tensor } from "../tensor.js";
import { channelsOf, keep, requireChannels } from "./samples.js";
import type { Example, SampleKind } from "./types.js";

// These keep a fit within the heap, and a saved file within one array.
const mostExamples = 50_000;
const mostValues = 2 ** 26;
const mostClasses = 256;

export function requireLabel(label: unknown): asserts label is string {
  if (typeof label !== "string" || label === "") refuse("label", label, "a name, as a string that is not empty");
}

const areEqual = (a: Tensor, b: Tensor) =>
  sameShape(a.shape, b.shape) && a.data.every((value, i) => value === b.data[i]);

/** A classifier's examples, in the order in which they came. */
export class Examples {
  readonly #kind: SampleKind;
  readonly #byId = new Map<number, Example & { checksum: number }>();
  readonly #counts = new Map<string, number>();
  #values = 0;
  #channels = 0;
  nextId = 0;

  constructor(kind: SampleKind) {
    this.#kind = kind;
  }

  get all(): Example[] {
    return [...this.#byId.values()];
  }

  get labels(): string[] {
    return [...this.#counts.keys()];
  }

  get(id: number): Example | undefined {
    return this.#byId.get(id);
  }

  /** Takes a sample that has been read. */
  add(given: Tensor, label: string, id = this.nextId): number {
    requireLabel(label);
    if (this.#byId.size > 0) requireChannels(this.#kind, given, this.#channels);
    const sample = keep(this.#kind, given);
    const count = this.#counts.get(label) ?? 0;
    for (const [isPast, limit] of [
      [this.#byId.size === mostExamples, `${mostExamples} examples`],
      [this.#values + sample.data.length > mostValues, "2^26 values in all its examples"],
      [count === 0 && this.#counts.size === mostClasses, `${mostClasses} classes`],
    ]) {
      if (isPast) throw new ValueError(`A classifier holds at most ${limit}. Remove some first.`);
    }
    this.#byId.set(id, { id, label, sample, checksum: CRC32.buf(new Uint8Array(sample.data.buffer)) });
    this.#counts.set(label, count + 1);
    this.#values += sample.data.length;
    this.#channels = channelsOf(this.#kind, sample);
    this.nextId = Math.max(this.nextId, id + 1);
    return id;
  }

  delete({ id, label, sample }: Example): void {
    const left = (this.#counts.get(label) as number) - 1;
    this.#byId.delete(id);
    this.#values -= sample.data.length;
    if (left > 0) this.#counts.set(label, left);
    else this.#counts.delete(label);
  }

  /** Without exact copies, each of which would vouch for its twin when that is left out. */
  distinct(): Example[] {
    const seen = new Map<string, Example>();
    return [...this.#byId.values()].filter((example) => {
      const key = `${example.checksum} ${example.label}`;
      const twin = seen.get(key);
      seen.set(key, example);
      return !twin || !areEqual(twin.sample, example.sample);
    });
  }
}
