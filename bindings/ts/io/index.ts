export { AmbiguousCsvError } from "./csv/ambiguity.js";
export { type CsvOptions, readCsv } from "./csv/read.js";
export type { RowOptions, Selection, SelectOptions, Table } from "./csv/table.js";
export { readIdx } from "./idx.js";
export { fromImageData, type ImageOptions, type Pixels } from "./image.js";
export { readNpy, writeNpy } from "./npy.js";
export type { Source } from "./source.js";
