import { spawnSync } from "node:child_process";
import path from "node:path";
import { condaEnvironment, findConda } from "./conda.js";
import { findProgram } from "./process.js";

const emscriptenVersion = "4.0.9";

/** @param {string} key @param {NodeJS.ProcessEnv} env */
const emConfig = (key, env) => spawnSync("em-config", [key], { env, encoding: "utf8" }).stdout?.trim() ?? "";

/** The wasm-opt that Emscripten uses. */
export const wasmOpt = (env = process.env) => path.join(emConfig("BINARYEN_ROOT", env), "bin", "wasm-opt");

/** An `emcc` on PATH suits if it is a 4.0 release from the pinned one on, and can link optimised code. */
function hasSuitableEmcc() {
  const banner = spawnSync("emcc", ["--version"], { encoding: "utf8" }).stdout ?? "";
  const patch = /\) 4\.0\.(\d+)/.exec(banner)?.[1];
  if (Number(patch ?? -1) < Number(emscriptenVersion.split(".")[2])) return false;
  const optimizer = spawnSync(wasmOpt(), ["--version"], { encoding: "utf8" });
  return Number(/version (\d+)/.exec(optimizer.stdout ?? "")?.[1]) >= 121;
}

/**
 * Finds or installs Emscripten, CMake and the C++ libraries.
 * The environment is for build tools only: it may put another Node first on PATH.
 */
export function toolchain() {
  const env = { ...process.env };
  const bins = [];
  const ownEmcc = hasSuitableEmcc();
  if (!ownEmcc) {
    const emsdk = `emsdk ${emscriptenVersion} (https://emscripten.org) and CMake, and put both on PATH`;
    const emscripten = condaEnvironment("emscripten", [`emscripten=${emscriptenVersion}`], emsdk);
    bins.push(path.join(emscripten, "bin"));
    // That package comes with Binaryen 117, which cannot link its output at -O3.
    env.EM_BINARYEN_ROOT = condaEnvironment("binaryen", ["binaryen=121"], emsdk);
  }
  // With emsdk and no conda, CMake downloads Eigen and GoogleTest itself.
  const selfContained = ownEmcc && !findConda() && findProgram("cmake");
  const libraries = selfContained
    ? undefined
    : condaEnvironment("libraries", ["eigen=5.0.1", "gtest", "cmake>=4.4", "ninja"], "CMake 4.4");
  if (libraries) bins.push(path.join(libraries, "bin"));
  env.PATH = [...bins, env.PATH].join(path.delimiter);
  const sysroot = () => path.join(emConfig("CACHE", env), "sysroot");
  const emscriptenRoot = () => emConfig("EMSCRIPTEN_ROOT", env);
  const cmakeFlags = libraries ? ["-GNinja", `-DMODENET_LIBRARIES=${libraries}`] : [];
  return { env, libraries, sysroot, emscriptenRoot, cmakeFlags };
}

/** The environment for native builds, with conda-forge's compiler when the machine has none. */
export function nativeToolchain() {
  const { env, cmakeFlags } = toolchain();
  const compiler =
    process.env.CXX ??
    findProgram("c++", "g++", "clang++") ??
    path.join(condaEnvironment("compiler", ["gcc=16", "gxx=16"], "GCC 16"), "bin", "c++");
  return { env: { ...env, CXX: compiler }, cmakeFlags };
}

/** For the tests of exported C. */
export function cCompiler() {
  return (
    process.env.CC ??
    findProgram("cc", "gcc", "clang") ??
    path.join(condaEnvironment("compiler", ["gcc=16", "gxx=16"], "GCC 16"), "bin", "cc")
  );
}
