import { cpSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { emptyProject, installTarball, installTools, run, toolIn } from "./project.js";

describe.runIf(process.env.CI)("a component's tests pass", () => {
  const project = emptyProject();
  beforeAll(async () => {
    cpSync(new URL("component", import.meta.url), project, { recursive: true });
    await installTarball(project);
    // Jest's environment brings the jsdom that Vitest uses too.
    await installTools(project, "jest@30.5.2", "jest-environment-jsdom@30.5.2", "vitest@5.1.2");
  });

  async function expectPassed(...args) {
    const report = path.join(project, "report.json");
    rmSync(report, { force: true });
    // A failed run leaves its report too, which says more than the exit code.
    await run(process.execPath, [...args, `--outputFile=${report}`], project).catch(() => {});
    const { testResults, ...counts } = JSON.parse(readFileSync(report, "utf8"));
    expect(counts, JSON.stringify(testResults)).toMatchObject({ success: true, numPassedTests: 3 });
  }

  describe.each(["jsdom", "node"])("in %s", (environment) => {
    const jest = [toolIn(project, "jest"), "--json", `--env=${environment}`];
    const vitest = [toolIn(project, "vitest"), "run", "--reporter=json", "--globals", `--environment=${environment}`];

    test("under Jest with CommonJS", () => expectPassed(...jest, "commonjs.test.cjs"));
    test("under Jest with ES modules", () => expectPassed("--experimental-vm-modules", ...jest, "module.test.js"));
    test("under Vitest", () => expectPassed(...vitest, "module.test.js"));
  });
});
