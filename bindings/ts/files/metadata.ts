import { ValueError } from "../errors.js";
import { isList, keysOf, refuse } from "../options.js";

/** As JSON. Refuses what that would drop or change without a word, such as NaN, a Map or a typed array. */
export function encodeMetadata(metadata: unknown): string {
  const check = (key: string, value: unknown) => {
    const isPlain =
      typeof value === "object"
        ? value === null || Array.isArray(value) || keysOf(value)
        : value === undefined || ["string", "boolean"].includes(typeof value) || Number.isFinite(value);
    const cure = isList(value) ? ": convert it with Array.from" : "";
    return isPlain ? value : refuse(key ? `"${key}" in metadata` : "metadata", value, `plain JSON${cure}`);
  };
  try {
    return JSON.stringify(metadata, check);
  } catch (cause) {
    if (cause instanceof ValueError) throw cause;
    throw new ValueError(`metadata must be plain JSON: ${(cause as Error).message}`, { cause });
  }
}
