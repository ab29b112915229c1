import { FormatError } from "../errors.js";
import { describeWrongFile } from "../files/wrong-file.js";
import type { NumberArray, Tensor } from "../tensor.js";
import { type ArrayType, readValues } from "./binary.js";
import { bytesOf, type Source } from "./source.js";

const types: Record<number, ArrayType<NumberArray>> = {
  8: Uint8Array,
  9: Int8Array,
  11: Int16Array,
  12: Int32Array,
  13: Float32Array,
  14: Float64Array,
};

/** Reads an IDX file, the format of MNIST, in the type that it was stored in. */
export async function readIdx(source: Source): Promise<Tensor> {
  const file = await bytesOf(source);
  const [first, second, code = 0, axes = 0] = file;
  const Type = types[code];
  if (first !== 0 || second !== 0 || !Type) throw new FormatError(describeWrongFile(file, "an IDX file"));
  const start = 4 + 4 * axes;
  if (file.length < start) throw new FormatError("The file is cut off within its header.");
  const header = new DataView(file.buffer, file.byteOffset);
  const shape = Array.from({ length: axes }, (_, axis) => header.getUint32(4 + 4 * axis));
  return { shape, data: readValues(file.subarray(start), shape, Type, true) };
}
