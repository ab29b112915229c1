import type { InitOptions, WasmFile } from "./runtime/init.js";

/** Bundlers find and copy a file only when its URL is written out like this. */
function packaged(file: WasmFile): URL {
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

/** Where a wasm file is: at the caller's `wasmUrl`, or else in the package. */
export function locate(file: WasmFile, wasmUrl: InitOptions["wasmUrl"]): string | URL {
  if (typeof wasmUrl === "function") return wasmUrl(file);
  if (wasmUrl !== undefined) return `${String(wasmUrl).replace(/\/$/, "")}/${file}`;
  try {
    return packaged(file);
  } catch (cause) {
    throw new Error(
      "modenet cannot find its wasm files, since this bundle has no import.meta.url. Serve a copy of the folder " +
        "modenet/dist/wasm, and pass its URL to init as wasmUrl.",
      { cause },
    );
  }
}
