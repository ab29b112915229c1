import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, writeFileSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { recipe } from "./manual.js";
import { emptyProject, expectTrained, installTarball, installTools, quietEnvironment, run, toolIn } from "./project.js";
import { outcomeIn } from "./visitor.js";

describe.runIf(process.env.CI)("Next.js", () => {
  const project = emptyProject();
  const next = toolIn(project, "next");
  beforeAll(async () => {
    cpSync(new URL("next", import.meta.url), project, { recursive: true });
    await installTarball(project);
    await installTools(project, "next@16.5.3", "react@19.3.1", "react-dom@19.3.1");
  });

  /** Builds the app, serves it for the rest of the test, and returns its address. */
  async function deploy(...flags) {
    const { stdout, stderr } = await run(next, ["build", ...flags], project);
    expect(stdout + stderr).not.toContain("modenet/dist");
    const options = { cwd: project, env: quietEnvironment, stdio: ["ignore", "pipe", "inherit"] };
    const server = spawn(next, ["start", "--hostname", "127.0.0.1", "--port", "0"], options);
    const exited = once(server, "exit");
    onTestFinished(async () => {
      server.kill("SIGKILL");
      await exited;
    });
    for await (const line of createInterface(server.stdout)) {
      const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(line) ?? [];
      if (url) return url;
    }
    throw new Error("next start ended without an address.");
  }

  const routeOutcome = async (url) => (await fetch(`${url}/api/train`, { method: "POST" })).json();

  test("with no configuration, a page trains on one thread and a route on two", async () => {
    const url = await deploy();
    const fallbackReason = expect.stringContaining("cross-origin isolation");
    expectTrained(await outcomeIn("chromium", url), { threads: 1, fallbackReason });
    expectTrained(await routeOutcome(url), { threads: 2 });
  });

  test.each(["--turbopack", "--webpack"])("with the manual's configuration and %s, both use threads", async (flag) => {
    writeFileSync(path.join(project, "next.config.mjs"), recipe("Next.js", "mjs"));
    const url = await deploy(flag);
    for (const browser of ["chromium", "firefox"]) expectTrained(await outcomeIn(browser, url), { threads: 2 });
    expectTrained(await routeOutcome(url), { threads: 2 });
  });
});
