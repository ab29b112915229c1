import { DisposedError, ValueError } from "../errors.js";

interface Deletable {
  delete(): void;
}

const forgotten = /* @__PURE__ */ new FinalizationRegistry<Deletable>((raw) => raw.delete());

/** Owns an object in the WebAssembly heap. */
export class Handle<Raw extends Deletable> {
  #raw: Raw | undefined;
  #inJob = false;
  // The collector cannot see the heap. It counts this untouched buffer, and so comes for forgotten models in time.
  #ballast: ArrayBuffer | undefined;
  readonly #kind: string;

  constructor(raw: Raw, kind: string, approximateBytes: number) {
    this.#raw = raw;
    this.#kind = kind;
    this.#ballast = new ArrayBuffer(Math.min(approximateBytes, 2 ** 26));
    forgotten.register(this, raw, this);
  }

  get(): Raw {
    if (!this.#raw) throw new DisposedError(`This ${this.#kind} has been disposed.`);
    return this.#raw;
  }

  /** For calls that change the model, which cannot overlap a job. */
  getIdle(call: string): Raw {
    const raw = this.get();
    if (this.#inJob)
      throw new ValueError(`${call} was called while this ${this.#kind} is fitting. Await or abort that fit first.`);
    return raw;
  }

  /** Keeps the object alive through a job, even if it is disposed meanwhile. */
  async during<Result>(call: string, job: (raw: Raw) => Promise<Result>): Promise<Result> {
    const raw = this.getIdle(call);
    this.#inJob = true;
    try {
      return await job(raw);
    } finally {
      this.#inJob = false;
      if (!this.#raw) raw.delete();
    }
  }

  dispose(): void {
    forgotten.unregister(this);
    if (!this.#inJob) this.#raw?.delete();
    this.#raw = this.#ballast = undefined;
  }
}
