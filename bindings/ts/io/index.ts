export { type CsvOptions, readCsv, type Table } from "./csv.js";
export { readIdx } from "./idx.js";
export { fromImageData, type ImageOptions, type Pixels } from "./image.js";
export { readNpy, writeNpy } from "./npy.js";
export type { Source } from "./source.js";
