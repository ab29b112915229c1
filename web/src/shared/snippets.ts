/** The extension of a file that can be downloaded. */
export type Format = "safetensors" | "onnx" | "h";

/** For each format that is offered, code that loads the file and calls it. */
export type Snippets = Partial<Record<Format, string>>;

/** A visitor's file name without its extensions, and with nothing that would need escaping in a path or in code. */
export const stemOf = (fileName: string) =>
  fileName
    .replace(/(\.[a-z]\w*)?(\.gz)?$/i, "")
    .replace(/[^\p{L}\p{N}._-]+/gu, "_")
    .replace(/^[._]+|_+$/g, "") || "model";

export const identifierOf = (stem: string) => stem.replace(/\W+/g, "_").replace(/^(?![a-z])/i, "model_");

/** Names for a comment in JavaScript or C. The quotation marks and escapes keep any name from ending the comment. */
export const listed = (names: readonly string[]) =>
  names.map((name) => JSON.stringify(name).replace(/[\u2028\u2029]/g, " ")).join(", ");

/** The first lines of a program, after which `model` is the saved one. */
export const loading = (className: string, stem: string) => `import { init, ${className} } from "modenet";

await init();
const response = await fetch("${stem}.safetensors");
const model = ${className}.load(await response.arrayBuffer());`;

/** The same for ONNX Runtime, after which `session` is ready. */
export const loadingOnnx = (stem: string) => `import { InferenceSession, Tensor } from "onnxruntime-web";

const response = await fetch("${stem}.onnx");
const session = await InferenceSession.create(await response.arrayBuffer());`;

/** Options as one would write them in JavaScript. */
export const literal = (options: object) =>
  JSON.stringify(options, null, 1)
    .replace(/"(\w+)":/g, "$1:")
    .replace(/\s+/g, " ")
    .replace(/\[ /g, "[")
    .replace(/ \]/g, "]");
