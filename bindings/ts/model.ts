import { ValueError } from "./errors.js";

/** Whatever `JSON.parse` can give. */
// biome-ignore lint/suspicious/noExplicitAny: like the result of JSON.parse, its shape is known only to the user.
export type Metadata = any;

/** What every model has. */
export abstract class Model {
  /** What was saved with this model as `metadata`. Saving it again keeps that, unless other metadata is given. */
  metadata: Metadata;

  /**
   * A model lives in WebAssembly memory, where neither JSON nor a structured clone can reach it, so both must fail.
   * Cloning does because this is a function of the object's own.
   */
  readonly toJSON = (): never => {
    throw new ValueError("A model cannot be stringified or cloned. Use save() and load().");
  };

  declare [Symbol.dispose]: () => void;

  constructor() {
    // Transpilers use the registered symbol where the engine has none, and a polyfill may come after this module.
    const methods = Model.prototype as unknown as Record<symbol, unknown>;
    for (const key of [Symbol.dispose, Symbol.for("Symbol.dispose")]) if (key) methods[key] ??= disposeOfThis;
  }

  /** Vue leaves an object with a tag of its own unwrapped. Behind a proxy, private fields could not be read. */
  abstract get [Symbol.toStringTag](): string;

  /** Frees the model's memory now. */
  abstract dispose(): void;
}

function disposeOfThis(this: Model): void {
  this.dispose();
}
