import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { beforeAll, expect, test } from "vitest";
import { root } from "../../scripts/process.js";
import { emptyProject, expectTrained, installTarball, run } from "./project.js";

const project = emptyProject();
const dist = path.join(project, "node_modules/modenet/dist");
let tarball;
beforeAll(async () => {
  tarball = await installTarball(project);
});

async function output(name, source, folder = project) {
  writeFileSync(path.join(folder, name), source);
  return JSON.parse((await run(process.execPath, [name], folder)).stdout);
}

const program = (options = { threads: 2 }) => `import * as modenet from "modenet"; import { train } from "./train.js";
  console.log(JSON.stringify(await train(modenet, ${JSON.stringify(options)})));`;

test("import trains on threads, and Node exits by itself", async () => {
  expectTrained(await output("import.js", program()), { threads: 2 });
  expectTrained(await output("single.js", program({ threads: 1 })), { threads: 1 });
});

test.runIf(process.features.require_module)("require", async () => {
  const source = `require("./train.js").train(require("modenet"), { threads: 2 }).then((r) => console.log(JSON.stringify(r)));`;
  expectTrained(await output("require.cjs", source), { threads: 2 });
});

test("worker_threads", async () => {
  writeFileSync(path.join(project, "inner.js"), program());
  expectTrained(await output("outer.js", 'import { Worker } from "node:worker_threads"; new Worker("./inner.js");'), {
    threads: 2,
  });
});

test("an inline script, where workers may not start, still trains", async () => {
  const result = JSON.parse((await run(process.execPath, ["--input-type=module", "-e", program()], project)).stdout);
  expectTrained(result, result.fallbackReason ? { threads: 1 } : { threads: 2 });
});

test("importing does nothing, and a call before init says what is missing", async () => {
  const source = `const before = Object.keys(globalThis).join();
    globalThis.WebAssembly = globalThis.fetch = undefined;
    const { MatrixNet } = await import("modenet");
    await Promise.all(["modenet/io", "modenet/onnx", "./node_modules/modenet/dist/web.js"].map((name) => import(name)));
    let message; try { new MatrixNet({}); } catch (error) { message = error.message; }
    console.log(JSON.stringify({ same: Object.keys(globalThis).join() === before, message }));`;
  expect(await output("server.js", source)).toEqual({ same: true, message: expect.stringContaining("await init()") });
});

test("the wasm may lie elsewhere, and init can be tried again after a wrong place", async () => {
  mkdirSync(path.join(project, "elsewhere"));
  cpSync(path.join(dist, "wasm"), path.join(project, "elsewhere"), { recursive: true });
  const source = `import { init } from "modenet";
    const message = await init({ wasmUrl: "nowhere", threads: 2 }).catch((error) => error.message);
    console.log(JSON.stringify({ message, ...(await init({ wasmUrl: "elsewhere/", threads: 2 })) }));`;
  expect(await output("moved.js", source)).toMatchObject({
    threads: 2,
    message: expect.stringMatching(/Could not load nowhere\/single-/),
  });
});

test("publint, Are the Types Wrong and a consumer's tsc pass", async () => {
  const bin = (name) => path.join(root, "node_modules/.bin", name);
  expect((await run(bin("publint"), ["run", tarball, "--strict"], project)).stdout).toContain("All good");
  await expect(run(bin("attw"), [tarball, "--profile", "esm-only"], project)).resolves.toBeDefined();
  writeFileSync(
    path.join(project, "typed.ts"),
    `import { MatrixNet } from "modenet"; import { readCsv } from "modenet/io"; import { toOnnx } from "modenet/onnx";
     using net = new MatrixNet({ input: [2], output: { classes: 2 } });
     net.predict((await readCsv(toOnnx(net))).select(["a"]));
     // @ts-expect-error
     await net.fit([], [], { epoch: 1 });`,
  );
  expect(
    (await run(bin("tsc"), ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "typed.ts"], project))
      .stdout,
  ).toBe("");
});

test("one visitor downloads at most 200 KB for the main entry", () => {
  const zipped = (file) => gzipSync(readFileSync(file), { level: 9 }).length;
  const scripts = new Set([path.join(dist, "web.js")]);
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
  expect(total).toBeLessThanOrEqual(200_000);
});

// It builds everything again, from the last commit.
const fromGit = emptyProject();
test.runIf(process.env.CI && existsSync(path.join(root, ".git")))(
  "an install from a git URL builds itself",
  async () => {
    await run(
      "npm",
      ["install", "--no-audit", `git+${pathToFileURL(root).href.replace(/\/$/, "")}`],
      fromGit,
      1_500_000,
    );
    expectTrained(await output("import.js", program(), fromGit), { threads: 2 });
  },
  1_600_000,
);
