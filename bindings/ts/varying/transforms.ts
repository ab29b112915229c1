import { ValueError } from "../errors.js";
import { describeUnknown, keysOf, refuse } from "../options.js";
import { sizeOf } from "../tensor.js";
import type { RowShapes } from "./data.js";
import type { Transform, VaryingOptions } from "./types.js";

// The core takes a kind and a scale for each column. A kind of −1 leaves both to it, and a scale of 0 that alone.
const pairs = new Map<unknown, [kind: number, scale: number]>([
  ["auto", [-1, 1]],
  ["none", [0, 1]],
  [false, [0, 1]],
  ["log", [1, 1]],
  ["asinh", [2, 0]],
]);
const logKind = 1;
const asinhKind = 2;

function pairOf(choice: unknown, name: string): [kind: number, scale: number] {
  const scale = String(keysOf(choice)) === "asinh" && (choice as { asinh: unknown }).asinh;
  if (typeof scale === "number" && scale > 0) return [asinhKind, scale];
  return (
    pairs.get(choice ?? "auto") ?? refuse(name, choice, '"auto", "none", "log", "asinh" or { asinh: a positive scale }')
  );
}

/** The option `transforms`, as the core takes it. */
export function requestedTransforms(options: VaryingOptions, { axes, input, output }: RowShapes): Float64Array {
  const { transforms = "auto" } = options;
  const roles = [
    ["parameters", axes, options.names],
    ["inputs", sizeOf(input), options.inputNames],
    ["outputs", sizeOf(output), options.outputNames],
  ] as const;
  const isForAll = transforms === false || transforms === "none" || transforms === "auto";
  const keys = isForAll ? [] : (keysOf(transforms) ?? refuse("transforms", transforms, '"auto", "none" or an object'));
  const given = new Map<string, unknown>(
    isForAll ? roles.map(([role]) => [role, transforms]) : Object.entries(transforms),
  );
  const known = roles.flatMap(([role, , names]) => [role, ...(Array.isArray(names) ? names : [])]);
  const unknown = keys.find((key) => !known.includes(key));
  if (unknown !== undefined) throw new ValueError(describeUnknown(unknown, known.map(String), "transforms"));
  return Float64Array.from(
    roles.flatMap(([role, count, names]) => {
      const ofRole = given.get(role);
      if (Array.isArray(ofRole) && ofRole.length !== count)
        refuse(`transforms.${role}`, ofRole, `one choice, or a list of ${count}`);
      return Array.from({ length: count }, (_, i) => {
        const name = names?.[i] as string;
        // A column that is called "inputs" is reached through its role.
        if (given.has(name) && !roles.some(([each]) => each === name))
          return pairOf(given.get(name), `transforms.${name}`);
        return Array.isArray(ofRole)
          ? pairOf(ofRole[i], `transforms.${role}[${i}]`)
          : pairOf(ofRole, `transforms.${role}`);
      }).flat();
    }),
  );
}

export function toTransforms(numbers: Float64Array): Transform[] {
  return Array.from({ length: numbers.length / 2 }, (_, i) =>
    numbers[2 * i] === asinhKind
      ? { asinh: numbers[2 * i + 1] as number }
      : numbers[2 * i] === logKind
        ? "log"
        : "none",
  );
}

export function invert(transform: Transform, transformed: number): number {
  if (transform === "none") return transformed;
  return transform === "log" ? Math.exp(transformed) : transform.asinh * Math.sinh(transformed);
}
