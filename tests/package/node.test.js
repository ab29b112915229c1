import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { root } from "../../scripts/process.js";
import { serve } from "../../scripts/serve.js";
import { emptyProject, expectTrained, installTarball, run } from "./project.js";

const project = emptyProject();
const dist = path.join(project, "node_modules/modenet/dist");
beforeAll(() => installTarball(project));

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

test.runIf(process.features.require_module)("require gives the module that import gives", async () => {
  const source = `Promise.all(["modenet", "modenet/io", "modenet/onnx", "modenet/c"].map(async (name) => require(name) === await import(name)))
    .then((same) => console.log(JSON.stringify(same)));`;
  expect(await output("same.cjs", source)).toEqual([true, true, true, true]);
});

test("require trains, also where it cannot load ES modules", async () => {
  const source = `import("./train.js").then(({ train }) => train(require("modenet"), { threads: 2 }))
    .then((result) => console.log(JSON.stringify(result)));`;
  expectTrained(await output("require.cjs", source), { threads: 2 });
  const { stdout } = await run(process.execPath, ["--no-experimental-require-module", "require.cjs"], project);
  expectTrained(JSON.parse(stdout), { threads: 2 });
});

test("worker_threads", async () => {
  writeFileSync(path.join(project, "inner.js"), program());
  expectTrained(await output("outer.js", 'import { Worker } from "node:worker_threads"; new Worker("./inner.js");'), {
    threads: 2,
  });
});

test("an inline module, whose flags the workers inherit", async () => {
  const result = JSON.parse((await run(process.execPath, ["--input-type=module", "-e", program()], project)).stdout);
  expectTrained(result, { threads: 2 });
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

test("a workerUrl that is no URL is refused", async () => {
  const source = `import { init } from "modenet"; console.log(JSON.stringify(await init({ workerUrl: 1 }).catch(String)));`;
  expect(await output("refused.js", source)).toBe("ValueError: workerUrl is 1, but it must be a URL.");
});

test("the wasm may be fetched over HTTP", async () => {
  const server = await serve(path.join(dist, "wasm"));
  onTestFinished(server.close);
  expectTrained(await output("fetched.js", program({ threads: 2, wasmUrl: server.url })), { threads: 2 });
  const source = `import { init } from "modenet";
    console.log(JSON.stringify(await init({ wasmUrl: new URL("${server.url}/nowhere") }).catch(String)));`;
  expect(await output("unfetched.js", source)).toContain("HTTP 404");
});

test.runIf(process.platform === "linux")("it trains under a limit on address space", async () => {
  writeFileSync(path.join(project, "limited.js"), program());
  const { stdout } = await run("sh", ["-c", 'ulimit -v 6000000 && "$0" limited.js', process.execPath], project);
  expectTrained(JSON.parse(stdout));
});

test.each([
  ["the core", "new MatrixNet({ input: [0], output: { classes: 2 } })", "Error: input"],
  ["a check in TypeScript", "hosvd([[1], [2, 3]])", "ShapeError"],
  ["a reader", 'await readCsv(new Blob([""]))', "FormatError"],
])("an uncaught error from %s fits on a screen", async (_, call, expected) => {
  const source = `import { hosvd, init, MatrixNet } from "modenet"; import { readCsv } from "modenet/io";
    await init(); ${call};`;
  const { stderr } = await output("uncaught.js", source).catch((error) => error);
  expect(stderr).toContain(expected);
  expect(stderr.length).toBeLessThan(2500);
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
