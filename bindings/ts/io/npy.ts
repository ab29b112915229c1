import { FormatError } from "../errors.js";
import { describeWrongFile } from "../files/wrong-file.js";
import { isList } from "../options.js";
import { type Tensor, type TensorLike, type TypedArray, toTensor } from "../tensor.js";
import { type ArrayType, readValues } from "./binary.js";
import { bytesOf, type Source } from "./source.js";

const magic = [0x93, 0x4e, 0x55, 0x4d, 0x50, 0x59];
const maxAxes = 32;
/** The fields of any array that can be read end well before this. The rest of a header is padding. */
const maxHeaderBytes = 4096;

const types: Record<string, ArrayType & { name: string }> = {
  u1: Uint8Array,
  i1: Int8Array,
  u2: Uint16Array,
  i2: Int16Array,
  u4: Uint32Array,
  i4: Int32Array,
  u8: BigUint64Array,
  i8: BigInt64Array,
  f4: Float32Array,
  f8: Float64Array,
  b1: Uint8Array,
  f2: Uint16Array,
};

function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  const size =
    exponent === 31
      ? fraction
        ? Number.NaN
        : Infinity
      : exponent
        ? (1 + fraction) * 2 ** (exponent - 15)
        : fraction * 2 ** -14;
  return bits & 0x8000 ? -size : size;
}

function fromBigInt(value: bigint): number {
  if (Number.isSafeInteger(Number(value))) return Number(value);
  throw new FormatError(`The file holds ${value}, but integers past 2^53 do not fit a number.`);
}

function toRowMajor({ shape, data }: Tensor): Tensor {
  const result = data.slice();
  const position = shape.map(() => 0);
  const strides = shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1));
  let offset = 0;
  for (const value of data) {
    result[offset] = value;
    for (const [axis, size] of shape.entries()) {
      offset += strides[axis] as number;
      if (++(position[axis] as number) < size) break;
      position[axis] = 0;
      offset -= size * (strides[axis] as number);
    }
  }
  return { shape, data: result };
}

/** Reads a NumPy file. 64-bit integers become a Float64Array, half floats a Float32Array, and booleans bytes. */
export async function readNpy(source: Source): Promise<Tensor> {
  const file = await bytesOf(source);
  if (file.length === 0 || !magic.every((byte, i) => (file[i] ?? byte) === byte))
    throw new FormatError(describeWrongFile(file, "a .npy file"));
  const cutOff = new FormatError("The file is cut off within its header.");
  if (file.length < 12) throw cutOff;
  const version = file[6] as number;
  if (version < 1 || version > 3)
    throw new FormatError(`The file has .npy version ${version}, but only 1 to 3 are known.`);
  const view = new DataView(file.buffer, file.byteOffset);
  const start = version === 1 ? 10 + view.getUint16(8, true) : 12 + view.getUint32(8, true);
  if (start > file.length) throw cutOff;

  const header = String.fromCharCode(...file.subarray(10, Math.min(start, maxHeaderBytes)));
  const field = (name: string, pattern: string) =>
    new RegExp(`['"]${name}['"]\\s*:\\s*${pattern}`).exec(header)?.slice(1) ?? [];
  const [order, code = ""] = field("descr", `['"]([<>|=]?)([^'"]*)['"]`);
  const [fortran] = field("fortran_order", "(True|False)");
  const shape = field("shape", "\\(([\\d\\sL,]*)\\)")[0]?.match(/\d+/g)?.map(Number) ?? [];
  if (!fortran || field("shape", "\\(([\\d\\sL,]*)\\)").length === 0 || shape.length > maxAxes)
    throw new FormatError("The .npy header is damaged.");
  const Type = Object.hasOwn(types, code) ? types[code] : undefined;
  if (!Type)
    throw new FormatError(
      `The array's dtype is ${code ? `"${code}"` : "structured"}, but it must be a real number or boolean type.`,
    );

  const values = readValues(file.subarray(start), shape, Type, order === ">");
  const isBig = values instanceof BigInt64Array || values instanceof BigUint64Array;
  const data = isBig
    ? Float64Array.from(values, fromBigInt)
    : code === "f2"
      ? Float32Array.from(values, fromHalf)
      : values;
  return fortran === "True" && shape.length > 1 ? toRowMajor({ shape, data }) : { shape, data };
}

/** A .npy file in the type of the tensor's data. Plain arrays are written as float64. */
export function writeNpy(x: TensorLike): Uint8Array<ArrayBuffer> {
  const tensor = toTensor(x, "x");
  // toTensor turns 64-bit integers into numbers.
  const given = isList(x) ? x : (x as { data?: unknown }).data;
  const typed = ArrayBuffer.isView(given) ? (given as TypedArray) : tensor.data;
  const name = typed[Symbol.toStringTag].replace("Clamped", "");
  const code = Object.keys(types).find((key) => types[key]?.name === name);
  const data = code ? typed : new Float64Array(tensor.data);
  const order = data.BYTES_PER_ELEMENT === 1 ? "|" : "<";
  const shape = tensor.shape.length === 1 ? `${tensor.shape[0]},` : tensor.shape.join(", ");
  const fields = `{'descr': '${order}${code ?? "f8"}', 'fortran_order': False, 'shape': (${shape}), }`;
  const start = Math.ceil((fields.length + 11) / 64) * 64;
  const file = new Uint8Array(start + data.byteLength);
  file.set([...magic, 1, 0, (start - 10) % 256, (start - 10) >> 8]);
  const header = Array.from(`${fields.padEnd(start - 11)}\n`, (character) => character.charCodeAt(0));
  file.set(header, 10);
  file.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), start);
  return file;
}
