import { crc32 } from "@exodus/bytes/crc.js";
import { Gunzip } from "fflate";
import { FormatError, ValueError } from "../errors.js";
import { yieldToEventLoop } from "../runtime/job.js";
import { maxFileBytes, requireFits, sliceBytes } from "./limits.js";
import { viewOf } from "./view.js";

/** Each member ends with the CRC-32 and the size of its content (RFC 1952). */
const trailerBytes = 8;
/** Small, because deflated data may grow a thousandfold in one step. */
const stepBytes = 2 ** 15;
/** Data files seldom shrink by more. It caps the first allocation, as a cut-off file claims a random size. */
const plausibleRatio = 32;

export const isGzip = (file: Uint8Array) => file[0] === 0x1f && file[1] === 0x8b;

/** Inflates all the members of a gzip file. A browser's DecompressionStream refuses any but the first. */
export async function gunzip(file: Uint8Array): Promise<Uint8Array> {
  const { length } = file;
  const view = new DataView(file.buffer, file.byteOffset, length);
  const trailerBefore = (end: number) => ({
    crc: view.getUint32(end - trailerBytes, true),
    size: view.getUint32(end - trailerBytes / 2, true),
  });
  let content = new Uint8Array(0);
  let size = 0;
  let memberStart = 0;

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
  }

  // fflate does not read the trailers.
  function checkMember(end: number): void {
    const member = content.subarray(memberStart, size);
    const trailer = trailerBefore(end);
    if (trailer.size !== member.length || trailer.crc !== crc32(member)) throw new Error("A checksum does not match.");
    memberStart = size;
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
