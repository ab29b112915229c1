import { FormatError } from "../errors.js";
import { formatShape, sizeOf, type TypedArray } from "../tensor.js";

export interface ArrayType<Data extends TypedArray = TypedArray> {
  new (buffer: ArrayBuffer): Data;
  BYTES_PER_ELEMENT: number;
}

/** The values that make up the rest of a file, as a copy. WebAssembly hosts are all little-endian. */
export function readValues<Data extends TypedArray>(
  body: Uint8Array,
  shape: number[],
  Type: ArrayType<Data>,
  bigEndian: boolean,
): Data {
  const width = Type.BYTES_PER_ELEMENT;
  const needed = sizeOf(shape) * width;
  if (body.length !== needed) {
    const fault = body.length < needed ? "cut off" : "too long";
    throw new FormatError(
      `The file is ${fault}: shape ${formatShape(shape)} takes ${needed} bytes, but it has ${body.length}.`,
    );
  }
  const bytes = new Uint8Array(body);
  if (!bigEndian || width === 1) return new Type(bytes.buffer);
  // Reversing all the bytes and then the order of the values swaps each value's bytes.
  return new Type(bytes.reverse().buffer).reverse() as Data;
}
