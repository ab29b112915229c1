import type { Source } from "./source.js";

// A thread's stack may be no larger than this. Larger arrays are static.
const mostStackBytes = 512 * 1024;

export interface HeaderParts {
  /** What the model is, such as "a matrix network". */
  title: string;
  /** Of the function whose statements the source holds. */
  signature: string;
  /** The functions that a user calls, and the lines that tell how. */
  calls: string[];
  usage: string[];
  /** The end of each macro's name, and its value. */
  counts: Record<string, number>;
  /** What is defined after that function. */
  after: string[];
  hasState?: boolean;
}

export function writeHeader(
  name: string,
  source: Source,
  { title, signature, calls, usage, counts, after, hasState }: HeaderParts,
): string {
  const bytes = Float32Array.BYTES_PER_ELEMENT * [...source.arrays.values()].reduce((a, b) => a + b);
  const isStatic = bytes > mostStackBytes;
  const comment = [
    `${name}: ${title}, exported by modenet as C99. Link with -lm.`,
    "",
    ...calls.map((line) => `  ${line};`),
    "",
    ...usage,
    isStatic
      ? `It works in ${bytes} static bytes, so only one thread may call it at a time.`
      : `It keeps no state${hasState ? " but that struct" : ""}, and works in ${bytes} bytes of stack.`,
  ];
  const statements = [
    ...[...source.arrays].map(([array, length]) => `${isStatic ? "static " : ""}float ${array}[${length}];`),
    ...source.body,
  ];
  const guard = `MODENET_${name}_H`;
  const parts = [
    `/*\n${comment.map((line) => ` * ${line}`.trimEnd()).join("\n")}\n */\n#ifndef ${guard}\n#define ${guard}`,
    "#include <math.h>",
    Object.entries(counts)
      .map(([role, count]) => `#define ${name.toUpperCase()}_${role} ${count}`)
      .join("\n"),
    ...source.definitions,
    `static inline ${signature} {\n${statements.map((line) => line && `  ${line}`).join("\n")}\n}`,
    ...after,
    "#endif\n",
  ];
  return parts.join("\n\n");
}
