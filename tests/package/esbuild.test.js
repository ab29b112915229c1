import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { findBrowser } from "../../scripts/browsers.js";
import { isolationHeaders, serve } from "../../scripts/serve.js";
import { recipe } from "./manual.js";
import { emptyProject, expectTrained, installTarball, installTools, run, toolIn } from "./project.js";
import { outcomeIn } from "./visitor.js";

const project = emptyProject();
const heading = "esbuild and other tools";
beforeAll(async () => {
  await installTarball(project);
  await installTools(project, "esbuild@0.28.2");
});

/** Builds a page by the manual's commands, with `call` as its first call to `init`, and visits it. */
async function visit(call, format) {
  writeFileSync(
    path.join(project, "main.js"),
    `import * as modenet from "modenet"; import { report } from "./report.js"; import { train } from "./train.js";
     const init = (options) => modenet.init({ threads: 2, ...options });
     const started = ${call};
     report(started.then(() => train(modenet)));`,
  );
  const site = path.join(project, "public");
  rmSync(site, { recursive: true, force: true });
  const commands = recipe(heading, "sh").replace("--bundle", format ? `--bundle --format=${format}` : "--bundle");
  await run("sh", ["-ec", commands], project);
  const script = `<script src="main.js" ${format === "esm" ? 'type="module"' : ""}></script>`;
  writeFileSync(path.join(site, "index.html"), `<!doctype html><link rel="icon" href="data:,">${script}`);
  const server = await serve(site, isolationHeaders);
  onTestFinished(server.close);
  return outcomeIn("chromium", server.url);
}

describe.runIf(findBrowser("chromium"))("a page", () => {
  test("that follows the manual has threads", async () => {
    expectTrained(await visit(recipe(heading, "ts")), { threads: 2 });
  });

  test("that is an ES module needs no options", async () => {
    expectTrained(await visit("init()", "esm"), { threads: 2 });
  });

  test("that is no module is told to pass wasmUrl", async () => {
    expect((await visit("init()")).error).toMatch(/modenet\/dist\/wasm.*wasmUrl/);
  });

  test.each([{ wasmUrl: "/wasm" }, { wasmUrl: "/wasm", workerUrl: "/nowhere.js" }])(
    "that passes %j trains on one thread, and is told about workerUrl",
    async (options) => {
      const fallbackReason = expect.stringMatching(/worker\.js.*workerUrl/);
      expectTrained(await visit(`init(${JSON.stringify(options)})`), { threads: 1, fallbackReason });
    },
  );
});

test("a bundle for Node has threads", async () => {
  writeFileSync(
    path.join(project, "server.js"),
    `import * as modenet from "modenet"; import { train } from "./train.js";
     train(modenet, { threads: 2, wasmUrl: "node_modules/modenet/dist/wasm" }).then((r) => console.log(JSON.stringify(r)));`,
  );
  await run(toolIn(project, "esbuild"), ["server.js", "--bundle", "--platform=node", "--outfile=server.cjs"], project);
  expectTrained(JSON.parse((await run(process.execPath, ["server.cjs"], project)).stdout), { threads: 2 });
});
