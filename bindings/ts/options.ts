import leven from "leven";
import { ValueError } from "./errors.js";

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

/** The names in an object of options, or nothing for any other value. */
export function keysOf(value: unknown): string[] | undefined {
  return typeof value === "object" && value !== null && !isList(value) ? Object.keys(value) : undefined;
}

/** A value as an error message names it. */
export function describe(value: unknown): string {
  if (value === undefined) return "missing";
  if (typeof value === "string") return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  if (typeof value === "function") return "a function";
  if (isList(value)) return `an array of length ${value.length}`;
  if (value instanceof Promise) return "a promise that was not awaited";
  const keys = keysOf(value);
  return keys ? `{${keys.slice(0, 6).map((key) => ` ${key}`)} }` : String(value);
}

export function nearest(name: string, known: readonly string[]): string | undefined {
  const distance = (other: string) => leven(name.slice(0, 64).toLowerCase(), other.slice(0, 64).toLowerCase());
  return known.length === 0 ? undefined : known.reduce((a, b) => (distance(b) < distance(a) ? b : a));
}

export function describeUnknown(name: string, known: readonly string[], owner = ""): string {
  const where = owner && ` in ${owner}`;
  return `Unknown option "${name}"${where}. Did you mean "${nearest(name, known)}"? The options are ${known.join(", ")}.`;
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
