import { crc32 } from "@exodus/bytes/crc.js";
import { Gunzip } from "fflate";
import { FormatError, ValueError } from "../errors.js";
import { viewOf } from "../files/view.js";
import { yieldToEventLoop } from "../runtime/job.js";
import { maxFileBytes, requireFits, sliceBytes } from "./limits.js";

/** Each member ends with the CRC-32 and the size of its content (RFC 1952). */
const trailerBytes = 8;
const crcBytes = 4;
/** Small, because deflated data may grow a thousandfold in one step. */
const stepBytes = 2 ** 14;
/** Data files seldom shrink by more. It caps the first allocation, as a cut-off file claims a random size. */
const plausibleRatio = 32;

export const isGzip = (file: Uint8Array) => file[0] === 0x1f && file[1] === 0x8b;

/** Continues a CRC-32 over more bytes, at least four unless `crc` is 0. A CRC's state adds to the next four bytes. */
function extendCrc(crc: number, bytes: Uint8Array): number {
  if (crc === 0) return crc32(bytes);
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const first = view.getUint32(0, true);
  view.setUint32(0, first ^ crc, true);
  const extended = crc32(bytes);
  view.setUint32(0, first, true);
  return extended;
}

/** Inflates all the members of a gzip file. A browser's DecompressionStream refuses any but the first. */
export async function gunzip(file: Uint8Array): Promise<Uint8Array> {
  const { length } = file;
  const view = new DataView(file.buffer, file.byteOffset, length);
  const trailerBefore = (end: number) => ({
    crc: view.getUint32(end - trailerBytes, true),
    size: view.getUint32(end - trailerBytes + crcBytes, true),
  });
  let content = new Uint8Array(0);
  let size = 0;
  /** Where the member at hand starts in the content, and its CRC up to `summed`. */
  let member = { start: 0, summed: 0, crc: 0 };

  function append(chunk: Uint8Array): void {
    const needed = size + chunk.length;
    requireFits(needed);
    if (needed > content.length) {
      const claimed = Math.min(trailerBefore(length).size, plausibleRatio * length);
      const larger = new Uint8Array(Math.min(Math.max(needed, claimed, 2 * content.length), maxFileBytes));
      larger.set(content.subarray(0, size));
      content = larger;
    }
    content.set(chunk, size);
    size = needed;
    // Summing as we go keeps each step short. The last bytes wait, so that enough are left to extend the CRC with.
    if (size - member.summed > stepBytes) sumUpTo(size - crcBytes);
  }

  function sumUpTo(end: number): void {
    member.crc = extendCrc(member.crc, content.subarray(member.summed, end));
    member.summed = end;
  }

  // fflate does not read the trailers.
  function checkMember(end: number): void {
    sumUpTo(size);
    const trailer = trailerBefore(end);
    if (trailer.size !== size - member.start || trailer.crc !== member.crc)
      throw new Error("A checksum does not match.");
    member = { start: size, summed: size, crc: 0 };
  }

  const inflater = new Gunzip(append);
  inflater.onmember = checkMember;
  try {
    for (let at = 0, sizeAtYield = 0; at < length; at += stepBytes) {
      if (size - sizeAtYield > sliceBytes) {
        await yieldToEventLoop();
        sizeAtYield = size;
      }
      inflater.push(viewOf(file).subarray(at, at + stepBytes), at + stepBytes >= length);
    }
    checkMember(length);
  } catch (cause) {
    if (cause instanceof FormatError || cause instanceof ValueError) throw cause;
    throw new FormatError("The gzip file is damaged or cut off.", { cause });
  }
  return content.subarray(0, size);
}
