import { FormatError } from "../errors.js";
import { refuse } from "../options.js";

/** A file's bytes, plain or gzipped. */
export type Source = ArrayBufferView | ArrayBuffer | Blob | Response;

const maxFileBytes = 2 ** 30;

function requireFits(bytes: number): void {
  if (bytes > maxFileBytes) throw new FormatError("The file holds more than the limit of 1024 MB.");
}

async function rawBytes(source: Source): Promise<Uint8Array> {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (Object.prototype.toString.call(source) === "[object ArrayBuffer]") return new Uint8Array(source as ArrayBuffer);
  const body = source as Partial<Blob & Response> | undefined;
  if (typeof body?.arrayBuffer !== "function") refuse("source", source, "bytes, a Blob or a Response");
  if (body.ok === false)
    throw new FormatError(`The server answered ${body.status} in place of the file ${body.url}`.trimEnd());
  requireFits(body.size ?? 0);
  return new Uint8Array(await body.arrayBuffer());
}

async function gunzip(bytes: Uint8Array): Promise<Uint8Array> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      requireFits(size);
      controller.enqueue(chunk);
    },
  });
  const stream = new Blob([bytes as Uint8Array<ArrayBuffer>]).stream().pipeThrough(new DecompressionStream("gzip"));
  try {
    return new Uint8Array(await new Response(stream.pipeThrough(limit)).arrayBuffer());
  } catch (cause) {
    requireFits(size);
    throw new FormatError("The gzip file is damaged or cut off.", { cause });
  }
}

export async function bytesOf(source: Source): Promise<Uint8Array> {
  const bytes = await rawBytes(source);
  requireFits(bytes.length);
  return bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzip(bytes) : bytes;
}
