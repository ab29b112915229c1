import CRC32 from "crc-32";
import { strFromU8, strToU8 } from "fflate";
import { FormatError } from "../errors.js";

// A file holds the CRC-32 of all its other bytes, as the first entry of its header's metadata.
export const blankChecksum = "00000000";
const start = 8 + '{"__metadata__":{"checksum":"'.length;
const end = start + blankChecksum.length;

function checksumOf(file: Uint8Array): string {
  const crc = CRC32.buf(file.subarray(end), CRC32.buf(file.subarray(0, start)));
  return (crc >>> 0).toString(16).padStart(blankChecksum.length, "0");
}

/** Replaces the blank checksum of a file that was just written. */
export function seal<File extends Uint8Array>(file: File): File {
  file.set(strToU8(checksumOf(file)), start);
  return file;
}

export function requireIntact(file: Uint8Array): void {
  if (strFromU8(file.slice(start, end)) === checksumOf(file)) return;
  throw new FormatError("The file is damaged: it does not match its checksum, so it has changed since it was saved.");
}
