import { ValueError } from "../errors.js";

/** The bytes of a buffer or a view, not copied. A detached buffer would pass for an empty file, so it is refused. */
export function viewOf(source: ArrayBufferView | ArrayBuffer): Uint8Array {
  try {
    return ArrayBuffer.isView(source)
      ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
      : new Uint8Array(source);
  } catch (cause) {
    throw new ValueError(
      "The buffer of source is detached: it was transferred, as to a worker, or its WebAssembly memory grew.",
      { cause },
    );
  }
}
