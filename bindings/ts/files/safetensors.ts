import { strFromU8, strToU8 } from "fflate";
import { FormatError } from "../errors.js";
import { keysOf } from "../options.js";
import type { FloatTensor } from "../runtime/named-arrays.js";
import { sizeOf } from "../tensor.js";
import { describeWrongFile } from "./wrong-file.js";

export interface Safetensors {
  metadata: Record<string, string>;
  tensors: Record<string, FloatTensor>;
}

const lengthBytes = 8;

export function writeSafetensors({ metadata, tensors }: Safetensors): Uint8Array<ArrayBuffer> {
  // Wider types first, so that every tensor is aligned for readers that map the file.
  const entries = Object.entries(tensors).sort(([, a], [, b]) => b.data.BYTES_PER_ELEMENT - a.data.BYTES_PER_ELEMENT);
  const header: Record<string, unknown> = { __metadata__: metadata };
  let size = 0;
  for (const [name, { shape, data }] of entries) {
    header[name] = { dtype: `F${8 * data.BYTES_PER_ELEMENT}`, shape, data_offsets: [size, size + data.byteLength] };
    size += data.byteLength;
  }
  const text = strToU8(JSON.stringify(header));
  let offset = lengthBytes + Math.ceil(text.length / 8) * 8;
  const file = new Uint8Array(offset + size).fill(0x20, lengthBytes, offset);
  new DataView(file.buffer).setBigUint64(0, BigInt(offset - lengthBytes), true);
  file.set(text, lengthBytes);
  for (const [, { data }] of entries) {
    file.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), offset);
    offset += data.byteLength;
  }
  return file;
}

export function parseJson(text: string, what: string): Record<string, unknown> {
  try {
    const value = JSON.parse(text);
    if (keysOf(value)) return value;
  } catch {
    // Reported below.
  }
  throw new FormatError(`The file is damaged: its ${what} is not a JSON object.`);
}

function areCounts(value: unknown): value is number[] {
  return Array.isArray(value) && value.every((item) => Number.isSafeInteger(item) && item >= 0);
}

export function readSafetensors(file: Uint8Array): Safetensors {
  if (file.length <= lengthBytes) throw new FormatError(`The file is cut off: it has only ${file.length} bytes.`);
  const start = lengthBytes + Number(new DataView(file.buffer, file.byteOffset).getBigUint64(0, true));
  if (file[lengthBytes] !== 0x7b || start > 2 ** 32)
    throw new FormatError(describeWrongFile(file, "a saved model (safetensors)"));
  const cutOff = (needed: number) =>
    new FormatError(`The file is cut off: it has ${file.length} bytes, but needs at least ${needed}.`);
  if (start > file.length) throw cutOff(start);

  const { __metadata__, ...entries } = parseJson(strFromU8(file.slice(lengthBytes, start)), "header");
  const metadata = (keysOf(__metadata__) ? __metadata__ : {}) as Record<string, string>;
  const places = Object.entries(entries).map(([name, entry]) => {
    const { dtype, shape, data_offsets: offsets } = (entry ?? {}) as Record<string, unknown>;
    const Data = dtype === "F32" ? Float32Array : dtype === "F64" ? Float64Array : undefined;
    if (!Data) throw new FormatError(`The file is not a modenet model: "${name}" is neither F32 nor F64.`);
    const [begin = 0, end = -1] = areCounts(offsets) && offsets.length === 2 ? offsets : [];
    if (!areCounts(shape) || end - begin !== sizeOf(shape) * Data.BYTES_PER_ELEMENT) {
      throw new FormatError(`The file is damaged: the shape of "${name}" does not match its length.`);
    }
    return { name, shape, Data, begin: start + begin, end: start + end };
  });

  // The format demands that the tensors cover the rest of the file, with no gap and no overlap.
  let covered = start;
  for (const { name, begin, end } of [...places].sort((a, b) => a.begin - b.begin || a.end - b.end)) {
    if (begin !== covered)
      throw new FormatError(
        `The file is damaged: "${name}" ${begin < covered ? "overlaps a tensor" : "follows a gap"}.`,
      );
    covered = end;
  }
  if (covered > file.length) throw cutOff(covered);
  if (covered < file.length)
    throw new FormatError(`The file is damaged: it has ${file.length} bytes, but its tensors end at ${covered}.`);
  const tensors = places.map(({ name, shape, Data, begin, end }) => [
    name,
    { shape, data: new Data(new Uint8Array(file.subarray(begin, end)).buffer) },
  ]);
  return { metadata, tensors: Object.fromEntries(tensors) };
}
