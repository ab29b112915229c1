import leven from "leven";
import { ValueError } from "./errors.js";

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

/** "Object", "Blob", "Promise" and so on, in whichever realm the value was made. */
export function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** The names in an object of options, or nothing for any other value. */
export function keysOf(value: unknown): string[] | undefined {
  return ["Object", "Module"].includes(kindOf(value)) ? Object.keys(value as object) : undefined;
}

/** A value as an error message names it. */
export function describe(value: unknown): string {
  if (value === undefined) return "missing";
  if (typeof value === "string") return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (isList(value)) return `an array of length ${value.length}`;
  const keys = keysOf(value);
  if (keys) return `{${keys.slice(0, 6).map((key) => ` ${key}`)} }`;
  const kind = kindOf(value);
  return kind === "Promise" ? "a promise that was not awaited" : `${/^[AEIO]/.test(kind) ? "an" : "a"} ${kind}`;
}

// Longer names are compared by their start, which bounds the cost.
const comparedLength = 64;
// A slip changes at most a quarter of a name. Names that start with so many letters in common are forms of one word.
const slipShare = 0.25;
const stemLength = 5;

/** The known name that was probably meant, if any is near. */
export function nearest(name: string, known: readonly string[]): string | undefined {
  const fold = (text: string) => text.slice(0, comparedLength).toLowerCase();
  const letters = (text: string) => [...text].sort().join("");
  const given = fold(name);
  const candidates = known.flatMap((candidate) => {
    const other = fold(candidate);
    const distance = leven(given, other);
    const isSwap = distance <= 2 && letters(given) === letters(other);
    const sharesStem = given.length >= stemLength && other.startsWith(given.slice(0, stemLength));
    const isNear = distance <= slipShare * Math.max(given.length, other.length) || isSwap || sharesStem;
    return isNear ? [{ candidate, distance }] : [];
  });
  return candidates.sort((a, b) => a.distance - b.distance)[0]?.candidate;
}

/** A sentence to follow a complaint about a name, or nothing. */
export function suggestion(name: string, known: readonly string[]): string {
  const meant = nearest(name, known);
  return meant === undefined ? "" : ` Did you mean "${meant}"?`;
}

export function describeUnknown(name: string, known: readonly string[], owner = ""): string {
  const where = owner && ` in ${owner}`;
  return `Unknown option "${name}"${where}.${suggestion(name, known)} The options are ${known.join(", ")}.`;
}

export function refuse(name: string, value: unknown, expected: string): never {
  throw new ValueError(`${name} is ${describe(value)}, but it must be ${expected}.`);
}

/** Refuses anything but an object whose names are all known. */
export function checkNames(options: unknown, known: readonly string[], owner = ""): void {
  const keys = keysOf(options) ?? refuse(owner || "options", options, "an object");
  const unknown = keys.find((key) => !known.includes(key));
  if (unknown !== undefined) throw new ValueError(describeUnknown(unknown, known, owner));
}

/** A buffer that was transferred, as to a worker, looks empty. Only making a view of it tells the difference. */
export function requireAttached(name: string, buffer: ArrayBufferLike): void {
  if (buffer.byteLength > 0) return;
  try {
    new Uint8Array(buffer);
  } catch (cause) {
    throw new ValueError(
      `${name} is detached: its buffer was transferred, as to a worker, or its WebAssembly memory grew.`,
      { cause },
    );
  }
}
