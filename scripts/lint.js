import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import path from "node:path";
import { condaEnvironment } from "./conda.js";
import { installDependencies } from "./dependencies.js";
import { buildPackage } from "./package.js";
import { root, run, runDependency, stop } from "./process.js";
import { toolchain } from "./toolchain.js";

const fix = process.argv.includes("--fix");
const clang = path.join(condaEnvironment("clang-tools", ["clang-tools=22", "clang=22"]), "bin");
const cppFiles = ["cpp", "bindings/embind", "tests/cpp", "tests/wasm", "bench/eigen", "examples/cpp"]
  .flatMap((folder) =>
    readdirSync(path.join(root, folder), { recursive: true, encoding: "utf8" }).map((name) => path.join(folder, name)),
  )
  .filter((file) => /\.(cpp|h)$/.test(file))
  .concat("bench/peak.cpp");

/** Everything is checked as wasm, so that the result does not depend on the machine's own headers. */
function tidyFlags() {
  const { libraries, sysroot } = toolchain();
  const headers = libraries
    ? [path.join(libraries, "include/eigen3"), path.join(libraries, "include")]
    : ["build/wasm/_deps/eigen-src", "build/native/_deps/googletest-src/googletest/include"];
  const target = ["--target=wasm32-unknown-emscripten", `--sysroot=${sysroot()}`, "-msimd128"];
  const system = [path.join(sysroot(), "include/compat"), ...headers].flatMap((folder) => ["-isystem", folder]);
  return ["-std=c++23", "-Icpp", ...target, ...system];
}

async function tidy() {
  const flags = tidyFlags();
  const queue = cppFiles.filter((file) => file.endsWith(".cpp"));
  let failed = false;
  const work = async () => {
    for (let file = queue.pop(); file; file = queue.pop()) {
      const child = spawn(path.join(clang, "clang-tidy"), ["--quiet", file, "--", ...flags], {
        cwd: root,
        stdio: "inherit",
      });
      if ((await once(child, "exit"))[0] !== 0) failed = true;
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  if (failed) stop("clang-tidy found faults.");
}

installDependencies();
run(path.join(clang, "clang-format"), [...(fix ? ["-i"] : ["--dry-run", "--Werror"]), ...cppFiles]);
runDependency("biome", fix ? ["check", "--write"] : ["ci", "--error-on-warnings"]);
if (!fix) {
  // The build checks the package's own types.
  await buildPackage();
  installDependencies(path.join(root, "bench"));
  for (const project of ["scripts", "web", "bench"]) runDependency("tsc", ["-p", project]);
  await tidy();
}
