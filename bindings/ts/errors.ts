/** An array or a layer has another shape than the call needs. */
export class ShapeError extends Error {
  override name = "ShapeError";
}

/** An option or a number is of the wrong kind, or out of range. */
export class ValueError extends Error {
  override name = "ValueError";
}

/** A file is not what it should be. */
export class FormatError extends Error {
  override name = "FormatError";
}

/** Learning blew up. The model keeps its last finite weights. */
export class DivergenceError extends Error {
  override name = "DivergenceError";
}

/** A model was used after `dispose()`. */
export class DisposedError extends Error {
  override name = "DisposedError";
}

/** An array is past the size limit, or the WebAssembly heap is full. */
export class OutOfMemoryError extends Error {
  override name = "OutOfMemoryError";
}
