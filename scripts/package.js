import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { installDependencies } from "./dependencies.js";
import { thirdPartyNotices } from "./notices.js";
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
  "scripts/bundle.js",
  "scripts/licences",
  "scripts/notices.js",
  "scripts/package.js",
  "scripts/wasm.js",
  "package-lock.json",
  "tsconfig.base.json",
];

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

/**
 * The type of a Vue `ref`'s value has only the public members, so it would not count as a class declared with `#private`.
 * @param {string} folder
 */
function dropPrivateBrands(folder) {
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    const file = path.join(folder, name);
    if (name.endsWith(".d.ts")) writeFileSync(file, readFileSync(file, "utf8").replace(/^ *#private;\n/gm, ""));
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
  // TypeScript reads declarations as an ES module's or as CommonJS by their folder, so each format has a copy.
  const commonJs = path.join(dist, "cjs");
  runDependency("tsc", ["-p", source, "--outDir", commonJs], { stdio: ["ignore", 2, 2] });
  dropPrivateBrands(commonJs);
  cpSync(path.join(wasm, "single.d.ts"), path.join(commonJs, "wasm", "single.d.ts"));
  cpSync(commonJs, dist, { recursive: true });
  cpSync(wasm, path.join(dist, "wasm"), { recursive: true, filter: (file) => file === wasm || file.endsWith(".wasm") });
  // The bundler may have been installed only just now.
  const { bundle } = await import("./bundle.js");
  writeFileSync(path.join(dist, "THIRD-PARTY.txt"), thirdPartyNotices(await bundle(source, dist)));
  writeFileSync(stamp, "");
}
