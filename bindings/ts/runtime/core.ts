import { DivergenceError, FormatError, OutOfMemoryError, ShapeError, ValueError } from "../errors.js";
import { describe, describeUnknown, isList, keysOf } from "../options.js";
import type { MainModule } from "../wasm/single.js";

export type * as Raw from "../wasm/single.js";

// In the order of the core's ErrorKind.
const errorClasses = [ShapeError, ValueError, FormatError, DivergenceError, OutOfMemoryError];

let loaded: MainModule | undefined;
let failure: Error | undefined;

/** What the core calls back. */
export const coreHelpers = {
  report(kind: number, message: string): void {
    failure = new (errorClasses[kind] ?? Error)(message);
  },
  describe,
  describeUnknown,
  isList,
  keysOf,
};

type AnyFunction = (this: unknown, ...args: unknown[]) => unknown;

/** Makes each function of an object throw what the core reported during the call. */
function throwFailures(owner: Record<string, unknown>): void {
  for (const [name, member] of Object.entries(owner)) {
    if (typeof member !== "function" || name in coreHelpers) continue;
    if (typeof member.prototype?.isDeleted === "function") {
      throwFailures(member.prototype);
      continue;
    }
    owner[name] = function (this: unknown, ...args: unknown[]) {
      const result = (member as AnyFunction).apply(this, args);
      if (failure === undefined) return result;
      const error = failure;
      failure = undefined;
      throw error;
    };
  }
}

export function adoptCore(module: MainModule): void {
  throwFailures(module as unknown as Record<string, unknown>);
  loaded = module;
}

export function core(): MainModule {
  if (!loaded) throw new Error("modenet is not ready: call `await init()` first.");
  return loaded;
}

/** The bindings return null only after they have reported a failure, which has then been thrown. */
export function created<Handle>(handle: Handle | null): Handle {
  return handle as Handle;
}
