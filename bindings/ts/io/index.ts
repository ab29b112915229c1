export { readIdx } from "./idx.js";
export type { Source } from "./source.js";
