import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import path from "node:path";
import { root, run, stop } from "./process.js";
import { toolchain, wasmOpt } from "./toolchain.js";

export const wasmBuild = path.join(root, "build", "wasm");

const features =
  "simd relaxed-simd threads exception-handling bulk-memory sign-ext mutable-globals nontrapping-float-to-int reference-types multivalue";
// In the order of their names, functions that are alike lie side by side, and gzip takes 3% more off the file.
const shrink = [
  ...features.split(" ").map((feature) => `--enable-${feature}`),
  "--reorder-functions-by-name",
  "--strip-debug",
];

/**
 * Leaves it to the loader to find the wasm and to start workers. Emscripten's glue names itself as its workers' script,
 * a cycle on which Turbopack waits for ever, and it uses `import.meta`, which only an ES module has.
 * @param {string} glue
 */
function forBundlers(glue) {
  const edited = glue
    .replace(/new Worker\(new URL\("threaded\.js",import\.meta\.url\),\{.*?\}\)/, "Module.startWorker()")
    .replace(/new URL\("\w+\.wasm",import\.meta\.url\)\.href/, '""')
    .replace("_scriptName=import.meta.url", '_scriptName=""')
    // Nothing reads this variable, but Parcel would install a polyfill for the `process` that it is computed from.
    .replace(/ENVIRONMENT_IS_NODE=[^;]+/, "ENVIRONMENT_IS_NODE=false");
  if (/import\.meta|new Worker/.test(edited)) stop("This Emscripten's glue names a file in a way that is not known.");
  return edited;
}

/** Compiles what is stale of these CMake targets, in build/wasm. Returns the options to run the tools with. */
export function buildWasmTargets(/** @type {string[]} */ ...targets) {
  const { env, cmakeFlags } = toolchain();
  /** @type {import("node:child_process").SpawnSyncOptions} */
  const options = { env, stdio: ["ignore", 2, 2] };
  run("emcmake", ["cmake", "-S", root, "-B", wasmBuild, "--log-level=WARNING", ...cmakeFlags], options);
  run("cmake", ["--build", wasmBuild, "--parallel", String(availableParallelism()), "--target", ...targets], options);
  return options;
}

/** Builds the package's wasm files, and gathers them, their glue and its types in `folder`. */
export function buildWasm(/** @type {string} */ folder) {
  const options = buildWasmTargets("all");
  const optimizer = wasmOpt(options.env);
  /** @param {string} file */
  const built = (file) => readFileSync(path.join(wasmBuild, file), "utf8");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const threading of ["single", "threaded"]) {
    for (const simd of ["simd128", "relaxed"]) {
      const shipped = path.join(folder, `${threading}-${simd}.wasm`);
      run(optimizer, [...shrink, path.join(wasmBuild, simd, `${threading}.wasm`), "-o", shipped], options);
    }
    const glue = built(`simd128/${threading}.js`);
    if (glue !== built(`relaxed/${threading}.js`)) stop(`The two ${threading}.js differ, but only one is shipped.`);
    writeFileSync(path.join(folder, `${threading}.js`), forBundlers(glue));
    writeFileSync(path.join(folder, `${threading}.d.ts`), built("simd128/core.d.ts"));
  }
}
