import { writeFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { isolationHeaders, serve } from "../../scripts/serve.js";
import { recipe } from "./manual.js";
import { emptyProject, expectTrained, installTarball, installTools, run, toolIn } from "./project.js";
import { outcomeIn } from "./visitor.js";

const project = emptyProject();

test.runIf(process.env.CI)("a Parcel build has threads, on the page and in a worker", async () => {
  writeFileSync(path.join(project, "package.json"), recipe("Parcel", "json"));
  await installTarball(project);
  // Parcel 2.16.4 cannot read any package.json with version 1.4.14 of this parser, on which it depends.
  await installTools(project, "parcel@2.16.4", "@lezer/lr@1.4.2");
  await run(toolIn(project, "parcel"), ["build", "index.html"], project);
  const server = await serve(path.join(project, "dist"), isolationHeaders);
  onTestFinished(server.close);
  const outcome = await outcomeIn("chromium", server.url);
  expect(outcome).toMatchObject({ columns: ["a", "b"], exported: true });
  for (const result of [outcome.page, outcome.worker]) {
    expectTrained(result);
    expect(result.threads).toBeGreaterThan(1);
  }
});
