import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { beforeAll, expect, test } from "vitest";
import { root } from "../../scripts/process.js";
import { emptyProject, installTarball, run, toolIn } from "./project.js";

const project = emptyProject();
const dist = path.join(project, "node_modules/modenet/dist");
let tarball;
beforeAll(async () => {
  tarball = await installTarball(project);
});

test("publint and Are the Types Wrong pass", async () => {
  expect((await run(toolIn(root, "publint"), ["run", tarball, "--strict"], project)).stdout).toContain("All good");
  expect((await run(toolIn(root, "attw"), [tarball], project)).stdout).toContain("No problems found");
});

const other = emptyProject();
test("the README's install line names the tarball, and npm has no warning about it", async () => {
  expect(readFileSync(path.join(root, "README.md"), "utf8")).toContain(`npm install path/to/${path.basename(tarball)}`);
  expect((await run("npm", ["install", "--no-audit", tarball], other)).stderr).not.toMatch(/warn.*script/);
});

test.each([
  ["Eigen", "Mozilla Public License Version 2.0"],
  ["Emscripten", "Emscripten authors"],
  ["musl", "Rich Felker"],
  ["libc++", "LLVM Exceptions"],
  ["libc++abi", "LLVM Exceptions"],
  ["libunwind", "LLVM Exceptions"],
  ["compiler-rt", "LLVM Exceptions"],
  ["dlmalloc", "public domain"],
  ["pbf", "Mapbox"],
])("%s has its notice", (name, words) => {
  const notices = readFileSync(path.join(dist, "THIRD-PARTY.txt"), "utf8").split(/^==== /m);
  expect(notices.find((notice) => notice.startsWith(`${name} ====`))).toContain(words);
});

test("one visitor downloads at most 410 KB for the main entry", () => {
  const zipped = (file) => gzipSync(readFileSync(file), { level: 9 }).length;
  const scripts = new Set([path.join(dist, "web.js"), path.join(dist, "wasm/worker.js")]);
  for (const script of scripts) {
    for (const [, name] of readFileSync(script, "utf8").matchAll(/from\s*"(\.[^"]+)"/g))
      scripts.add(path.join(path.dirname(script), name));
  }
  const wasm = readdirSync(path.join(dist, "wasm")).filter((name) => name.endsWith(".wasm"));
  expect([scripts.size >= 4, wasm.length]).toEqual([true, 4]);
  const total = [...scripts].reduce(
    (sum, file) => sum + zipped(file),
    Math.max(...wasm.map((name) => zipped(path.join(dist, "wasm", name)))),
  );
  console.log(`The main entry is ${total} bytes gzipped.`);
  expect(total).toBeLessThanOrEqual(410_000);
});
