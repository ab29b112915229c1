import { FormatError } from "../errors.js";

/** The most that one array in the WebAssembly heap can hold. */
export const maxFileBytes = 2 ** 30;

/** How much a reader gets through before it lets other tasks run: a few milliseconds' work. */
export const sliceBytes = 2 ** 18;

export function requireFits(bytes: number): void {
  if (bytes > maxFileBytes) throw new FormatError("The file holds more than the limit of 1024 MB.");
}
