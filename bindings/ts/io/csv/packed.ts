import type { Cells } from "./numbers.js";

const storeTypes = [Uint8Array, Uint16Array, Uint32Array, Float64Array];

/** Which of `storeTypes` is the narrowest that holds a column's magnitudes. */
function narrowestStore(magnitudes: Float64Array, column: number, width: number, size: number): number {
  let bits = 0;
  for (let at = column; at < size; at += width) {
    const magnitude = magnitudes[at] as number;
    if (magnitude >>> 0 !== magnitude) return 3;
    bits |= magnitude;
  }
  return bits >>> 16 ? 2 : bits >>> 8 ? 1 : 0;
}

/**
 * The cells of a run of rows, each column in the narrowest type that holds it. They then take about as much room as
 * their text, where doubles would take up to four times as much.
 */
export class PackedCells {
  private readonly width: number;
  /** [rows, columns] */
  private readonly forms: Uint8Array;
  /** One array of each type is shared by the columns, as a table may have thousands. */
  private readonly stores: InstanceType<(typeof storeTypes)[number]>[];
  private readonly storeOf: Uint8Array;
  private readonly offsetOf: Uint32Array;

  /** Copies cells of shape [rowCount, width]. */
  constructor({ forms, magnitudes }: Cells, rowCount: number, width: number) {
    this.width = width;
    this.forms = forms.slice(0, rowCount * width);
    this.storeOf = new Uint8Array(width);
    this.offsetOf = new Uint32Array(width);
    const sizes = storeTypes.map(() => 0);
    for (let column = 0; column < width; column++) {
      const store = narrowestStore(magnitudes, column, width, rowCount * width);
      this.storeOf[column] = store;
      this.offsetOf[column] = sizes[store] as number;
      (sizes[store] as number) += rowCount;
    }
    this.stores = storeTypes.map((Type, store) => new Type(sizes[store] as number));
    for (let column = 0; column < width; column++) {
      const store = this.storeFor(column);
      const offset = this.offsetOf[column] as number;
      for (let row = 0; row < rowCount; row++) store[offset + row] = magnitudes[row * width + column] as number;
    }
  }

  formAt(row: number, column: number): number {
    return this.forms[row * this.width + column] as number;
  }

  /** Writes a column's first numbers to every `stride`th place from `start`. Gives whether any of them is NaN. */
  unpack(
    column: number,
    rowCount: number,
    divisors: Float64Array,
    into: Float64Array,
    start: number,
    stride: number,
  ): boolean {
    const { forms, width } = this;
    const store = this.storeFor(column);
    const offset = this.offsetOf[column] as number;
    let hasGaps = false;
    for (let row = 0; row < rowCount; row++) {
      const value = (store[offset + row] as number) / (divisors[forms[row * width + column] as number] as number);
      into[start + row * stride] = value;
      if (Number.isNaN(value)) hasGaps = true;
    }
    return hasGaps;
  }

  private storeFor(column: number) {
    return this.stores[this.storeOf[column] as number] as (typeof this.stores)[number];
  }
}
