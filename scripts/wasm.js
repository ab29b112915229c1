import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import path from "node:path";
import { root, run, stop } from "./process.js";
import { toolchain, wasmOpt } from "./toolchain.js";

const wasmBuild = path.join(root, "build", "wasm");

const features =
  "simd relaxed-simd threads exception-handling bulk-memory sign-ext mutable-globals nontrapping-float-to-int reference-types multivalue";
// In the order of their names, functions that are alike lie side by side, and gzip takes 3% more off the file.
const shrink = [
  ...features.split(" ").map((feature) => `--enable-${feature}`),
  "--reorder-functions-by-name",
  "--strip-debug",
];

/** Compiles what is stale, and gathers the wasm files, their glue and its types in `folder`. */
export function buildWasm(/** @type {string} */ folder) {
  const { env, cmakeFlags } = toolchain();
  /** @type {import("node:child_process").SpawnSyncOptions} */
  const options = { env, stdio: ["ignore", 2, 2] };
  run("emcmake", ["cmake", "-S", root, "-B", wasmBuild, "--log-level=WARNING", ...cmakeFlags], options);
  run("cmake", ["--build", wasmBuild, "--parallel", String(availableParallelism())], options);

  const optimizer = wasmOpt(env);
  /** @param {string} file */
  const built = (file) => readFileSync(path.join(wasmBuild, file));
  /** Returns the name of the smaller file. @param {string} file */
  const shrunk = (file) => {
    run(optimizer, [...shrink, file, "-o", `${file}.shrunk`], { ...options, cwd: wasmBuild });
    return `${file}.shrunk`;
  };
  /** @param {string} a @param {string} b */
  const requireSame = (a, b) => built(a).equals(built(b)) || stop(`${a} and ${b} differ, but only one is shipped.`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const threading of ["single", "threaded"]) {
    requireSame(`simd128/${threading}-web.js`, `relaxed/${threading}-web.js`);
    const shipped = {
      simd128: shrunk(`simd128/${threading}-web.wasm`),
      relaxed: shrunk(`relaxed/${threading}-web.wasm`),
    };
    requireSame(shipped.simd128, shrunk(`simd128/${threading}-node.wasm`));
    for (const [simd, file] of Object.entries(shipped)) {
      writeFileSync(path.join(folder, `${threading}-${simd}.wasm`), built(file));
    }
    for (const name of [`${threading}-web`, `${threading}-node`]) {
      // The loader supplies the wasm, but bundlers still look for the file that the glue names.
      const glue = built(`simd128/${name}.js`).toString().replaceAll(`${name}.wasm`, `${threading}-simd128.wasm`);
      writeFileSync(path.join(folder, `${name}.js`), glue);
      writeFileSync(path.join(folder, `${name}.d.ts`), built("simd128/core.d.ts"));
    }
  }
}
