import { writeFileSync } from "node:fs";
import path from "node:path";
import { build, createServer } from "vite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import webpack from "webpack";
import { findBrowser } from "../../scripts/browsers.js";
import { isolationHeaders, serve } from "../../scripts/serve.js";
import { emptyProject, expectTrained, installTarball } from "./project.js";
import { outcomeIn } from "./visitor.js";

const project = emptyProject();
const strict = { "Content-Security-Policy": "script-src 'self' 'wasm-unsafe-eval'" };
const entry = "/node_modules/modenet/dist/web.js";
const closers = [];
afterAll(() => Promise.all(closers.map((close) => close())));

async function served(folder, headers) {
  const server = await serve(path.join(project, folder), headers);
  closers.push(server.close);
  return server.url;
}

const pageWith = (script) =>
  `<!doctype html><link rel="icon" href="data:,"><script type="module" src="${script}"></script>`;

beforeAll(async () => {
  await installTarball(project);
  await build({ root: project, logLevel: "error", build: { outDir: "vite" } });
  const stats = await new Promise((resolve, reject) =>
    webpack(
      { context: project, mode: "production", entry: "./main.js", output: { path: path.join(project, "webpack") } },
      (error, result) => (error ? reject(error) : resolve(result)),
    ),
  );
  expect(stats.toJson().errors).toEqual([]);
  writeFileSync(
    path.join(project, "webpack/index.html"),
    '<!doctype html><link rel="icon" href="data:,"><script src="main.js"></script>',
  );
});

describe.each(["chromium", "firefox"])("in %s", (name) => {
  const check = test.runIf(findBrowser(name));
  const outcomeOf = (url) => outcomeIn(name, url);

  function expectApp(outcome, isolated) {
    expect(outcome).toMatchObject({ columns: ["a", "b"], exported: true });
    for (const result of [outcome.page, outcome.worker]) {
      expectTrained(
        result,
        isolated ? {} : { threads: 1, fallbackReason: expect.stringContaining("cross-origin isolation") },
      );
      if (isolated) expect(result.fallbackReason).toBeUndefined();
      if (isolated) expect(result.threads).toBeGreaterThan(1);
    }
  }

  /** A plain module script, on a page that allows no inline or evaluated code. */
  async function runModule(source, headers = { ...isolationHeaders, ...strict }) {
    writeFileSync(
      path.join(project, "plain.js"),
      `import { report } from "./report.js"; import { train } from "./train.js"; ${source}; report(outcome);`,
    );
    writeFileSync(path.join(project, "plain.html"), pageWith("plain.js"));
    return outcomeOf(`${await served(".", headers)}/plain.html`);
  }
  const trainWith = (options, from = entry) =>
    `const outcome = import("${from}").then((library) => train(library, ${JSON.stringify(options)}));`;

  check.each([
    ["vite", true],
    ["vite", false],
    ["webpack", true],
    ["webpack", false],
  ])("a %s build, isolated: %s", async (folder, isolated) => {
    expectApp(await outcomeOf(await served(folder, { ...strict, ...(isolated && isolationHeaders) })), isolated);
  });

  check("Vite's dev server", async () => {
    const server = await createServer({
      root: project,
      logLevel: "error",
      server: { host: "127.0.0.1", headers: isolationHeaders },
    });
    closers.push(() => server.close());
    expectApp(await outcomeOf((await server.listen()).resolvedUrls.local[0]), true);
  });

  check("a plain module script, on the page and in a worker", async () => {
    expectTrained(await runModule(trainWith({ threads: 2 })), { threads: 2 });
    writeFileSync(
      path.join(project, "plain-worker.js"),
      `import { train } from "./train.js"; ${trainWith({ threads: 2 })} outcome.then(postMessage);`,
    );
    const source = `const worker = new Worker("plain-worker.js", { type: "module" });
      const outcome = new Promise((resolve) => { worker.onmessage = ({ data }) => resolve(data); });`;
    expectTrained(await runModule(source), { threads: 2 });
  });

  check("from a second origin, as from a CDN", async () => {
    const cdn = await served(".", {
      "Access-Control-Allow-Origin": "*",
      "Cross-Origin-Resource-Policy": "cross-origin",
    });
    expectTrained(await runModule(trainWith({ threads: 2 }, cdn + entry), isolationHeaders), {
      threads: 1,
      fallbackReason: expect.stringContaining("workerUrl"),
    });
    const ownWorker = { threads: 2, workerUrl: "/node_modules/modenet/dist/wasm/worker.js" };
    expectTrained(await runModule(trainWith(ownWorker, cdn + entry), isolationHeaders), { threads: 2 });
  });

  check("where workers are forbidden", async () => {
    const headers = { ...isolationHeaders, "Content-Security-Policy": "worker-src 'none'" };
    expectTrained(await runModule(trainWith({ threads: 2 }), headers), {
      threads: 1,
      fallbackReason: expect.stringContaining("Threads could not start"),
    });
  });

  check("where a large shared memory is refused", async () => {
    const refusal = 'WebAssembly.Memory = function () { throw new RangeError("Out of memory"); };';
    expectTrained(await runModule(refusal + trainWith({ threads: 2 })), {
      threads: 1,
      fallbackReason: expect.stringContaining("Out of memory"),
    });
  });

  check("all four builds agree to rounding", async () => {
    const results = [];
    for (const options of [1, 2].flatMap((threads) => ["simd128", "relaxed"].map((simd) => ({ threads, simd })))) {
      const { runtime, values } =
        await runModule(`const outcome = import("${entry}").then(async ({ init, MatrixNet, hosvd }) => {
        const runtime = await init(${JSON.stringify(options)});
        const x = { shape: [128, 13, 22], data: Float32Array.from({ length: 128 * 286 }, (_, i) => Math.sin(i * i)) };
        const net = new MatrixNet({ input: [13, 22], activation: "tanh", output: { classes: 3 } });
        await net.fit(x, Array.from({ length: 128 }, (_, i) => i % 3), { epochs: 2, batchSize: 64, optimizer: "sgd" });
        return { runtime, values: [...net.predict(x).data, ...hosvd(x, { ranks: 5 }).singularValues[2]] };
      });`);
      expect(runtime).toEqual(options);
      results.push(values);
    }
    for (const values of results.slice(1))
      expect(Math.max(...values.map((value, i) => Math.abs(value - results[0][i])))).toBeLessThan(1e-5);
    // Were two of them the same file, they would agree exactly.
    expect(new Set(results.map(String)).size).toBeGreaterThan(1);
  });
});
