import { FormatError, ValueError } from "../errors.js";
import { viewOf } from "../files/view.js";
import { kindOf, refuse } from "../options.js";
import { gunzip, isGzip } from "./gzip.js";
import { requireFits } from "./limits.js";

/** A file's bytes, plain or gzipped. */
export type Source = ArrayBufferView | ArrayBuffer | Blob | Response;

/** The Blob of jsdom, in which components are tested, can be read in no other way. */
function readWithFileReader(blob: Blob): Promise<ArrayBuffer> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as ArrayBuffer);
    reader.onerror = () => reject(reader.error);
    reader.readAsArrayBuffer(blob);
  });
}

async function rawBytes(source: Source): Promise<Uint8Array> {
  if (ArrayBuffer.isView(source) || kindOf(source).endsWith("ArrayBuffer")) return viewOf(source as ArrayBuffer);
  const body = source as Partial<Blob & Response> | undefined;
  if (typeof body?.arrayBuffer !== "function") {
    if (!["Blob", "File"].includes(kindOf(source))) refuse("source", source, "bytes, a Blob or a Response");
    return viewOf(await readWithFileReader(source as Blob));
  }
  if (body.ok === false)
    throw new FormatError(`The server answered ${body.status} in place of the file ${body.url}`.trimEnd());
  if (body.bodyUsed) throw new ValueError("source is a Response whose body has already been read.");
  requireFits(body.size ?? 0);
  return viewOf(await body.arrayBuffer());
}

export async function bytesOf(source: Source): Promise<Uint8Array> {
  // The caller's own code runs during the wait, and may transfer the buffer.
  const bytes = viewOf(await rawBytes(source));
  requireFits(bytes.length);
  return isGzip(bytes) ? gunzip(bytes) : bytes;
}
