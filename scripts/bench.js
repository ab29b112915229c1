import { createRequire } from "node:module";
import path from "node:path";
import { installDependencies } from "./dependencies.js";
import { buildPackage } from "./package.js";
import { root, run } from "./process.js";
import { toolchain } from "./toolchain.js";

const bench = path.join(root, "bench");
const output = path.join(root, "build", "bench");

await buildPackage();
installDependencies(bench);

/** The bundle lies outside bench/, and so cannot find the peers by their names. */
function pathInNode(/** @type {string} */ id) {
  if (id.startsWith("@")) return createRequire(path.join(bench, "package.json")).resolve(id);
  return id.replace(/^.*\/scripts\//, "../../scripts/");
}

const { build } = await import("rolldown");
const external = [/^node:/, /^\/node_modules\//, /\/scripts\//, "modenet", /^modenet\//];
await build({
  input: { run: path.join(bench, "run.ts"), "node-host": path.join(bench, "hosts", "node.ts") },
  platform: "node",
  external: [...external, "onnxruntime-web", /^@(tensorflow|jax-js)\//],
  output: { dir: output, cleanDir: true, paths: pathInNode },
});
await build({
  input: { "web-host": path.join(bench, "hosts", "web.ts") },
  platform: "browser",
  external,
  logLevel: "silent",
  output: {
    dir: path.join(output, "web"),
    paths: { modenet: "/dist/web.js", "modenet/io": "/dist/io.js", "modenet/onnx": "/dist/onnx.js" },
  },
});
for (const [simd, ...flags] of [["simd128"], ["relaxed", "-mrelaxed-simd"]]) {
  const options = ["-std=c++23", "-O3", "-msimd128", ...flags, "-Icpp", "--no-entry", "-Wno-version-check"];
  run("em++", [...options, "bench/peak.cpp", "-o", path.join(output, `peak-${simd}.wasm`)], { env: toolchain().env });
}
run(process.execPath, [path.join(output, "run.js"), ...process.argv.slice(2)]);
