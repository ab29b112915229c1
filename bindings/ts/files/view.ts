import { requireAttached } from "../options.js";

/** The bytes of a buffer or a view, not copied. A detached buffer would pass for an empty file, so it is refused. */
export function viewOf(source: ArrayBufferView | ArrayBuffer, name = "source"): Uint8Array {
  const isView = ArrayBuffer.isView(source);
  requireAttached(name, isView ? source.buffer : source);
  return isView ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength) : new Uint8Array(source);
}
