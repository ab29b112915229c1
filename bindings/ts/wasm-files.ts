import type { WasmFile } from "./runtime/init.js";

/** Bundlers find and copy a file only when its URL is written out like this. */
export function packaged(file: WasmFile): URL {
  switch (file) {
    case "single-simd128.wasm":
      return new URL("./wasm/single-simd128.wasm", import.meta.url);
    case "single-relaxed.wasm":
      return new URL("./wasm/single-relaxed.wasm", import.meta.url);
    case "threaded-simd128.wasm":
      return new URL("./wasm/threaded-simd128.wasm", import.meta.url);
    case "threaded-relaxed.wasm":
      return new URL("./wasm/threaded-relaxed.wasm", import.meta.url);
  }
}
