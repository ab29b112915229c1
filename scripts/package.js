import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { installDependencies } from "./dependencies.js";
import { root, runDependency } from "./process.js";
import { buildWasm } from "./wasm.js";

const source = path.join(root, "bindings", "ts");
const wasm = path.join(source, "wasm");
const dist = path.join(root, "dist");
const stamp = path.join(root, "build", "package.stamp");
const inputs = [
  "CMakeLists.txt",
  "cmake",
  "cpp",
  "bindings",
  "scripts/package.js",
  "scripts/wasm.js",
  "package-lock.json",
  "tsconfig.base.json",
];
const bundledLibraries = ["@exodus/bytes", "fflate", "leven", "papaparse", "pbf"];

/**
 * Folders count too, so that deleting a file is a change.
 * @param {string} file
 * @returns {number}
 */
function lastChange(file) {
  const stats = statSync(file);
  const children = stats.isDirectory() ? readdirSync(file).map((name) => lastChange(path.join(file, name))) : [];
  return Math.max(stats.mtimeMs, ...children);
}

function licenceOf(/** @type {string} */ name) {
  const folder = path.join(root, "node_modules", name);
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry)) ?? "LICENSE";
  return `${name}\n\n${readFileSync(path.join(folder, file), "utf8")}`;
}

/** Libraries are bundled in, so that the package also loads from a plain module script. */
async function bundle() {
  const { build } = await import("rolldown");
  await build({
    cwd: source,
    input: { web: "web.ts", node: "node.ts", io: "io/index.ts", onnx: "onnx/index.ts" },
    external: [/^node:/, /\/wasm\/.*\.js$/],
    output: {
      dir: dist,
      chunkFileNames: "[name]-shared.js",
      minify: { mangle: { keepNames: { class: true, function: false } } },
    },
  });
}

async function minifyGlue() {
  const { minifySync } = await import("rolldown/utils");
  for (const name of ["single-web.js", "threaded-web.js"]) {
    const file = path.join(dist, "wasm", name);
    writeFileSync(file, minifySync(name, readFileSync(file, "utf8"), { module: true }).code);
  }
}

/** Brings dist/ up to date. */
export async function buildPackage() {
  installDependencies();
  const builtAt = statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (existsSync(dist) && inputs.every((input) => lastChange(path.join(root, input)) <= builtAt)) return;

  rmSync(stamp, { force: true });
  buildWasm(wasm);
  rmSync(dist, { recursive: true, force: true });
  runDependency("tsc", ["-p", source], { stdio: ["ignore", 2, 2] });
  await bundle();
  cpSync(wasm, path.join(dist, "wasm"), { recursive: true });
  await minifyGlue();
  writeFileSync(path.join(dist, "THIRD-PARTY.txt"), bundledLibraries.map(licenceOf).join("\n\n"));
  writeFileSync(stamp, "");
}
