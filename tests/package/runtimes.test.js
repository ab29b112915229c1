import { writeFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { condaEnvironment, findConda } from "../../scripts/conda.js";
import { minimumOf } from "./manual.js";
import { emptyProject, expectTrained, installTarball, run } from "./project.js";

const project = emptyProject();
beforeAll(async () => {
  await installTarball(project);
  writeFileSync(
    path.join(project, "program.js"),
    `import * as modenet from "modenet"; import { interrupt } from "./interrupt.js"; import { train } from "./train.js";
     const trained = await train(modenet, { threads: Number(process.argv[2]) });
     console.log(JSON.stringify({ ...trained, ...(await interrupt(modenet)) }));`,
  );
});

async function expectWorks(program, ...flags) {
  for (const threads of [1, 2]) {
    const result = JSON.parse((await run(program, [...flags, "program.js", String(threads)], project)).stdout);
    expectTrained(result, { threads, endedBy: "AbortError" });
    // A timer may fall due during one slice of work, and be seen only after the next.
    expect(result.lateReports).toBeLessThanOrEqual(3);
  }
}

function fromConda(title) {
  const name = title.toLowerCase();
  return path.join(condaEnvironment(name, [`${name}=${minimumOf(title)}`]), "bin", name);
}

const withConda = test.runIf(process.env.CI || findConda());

test("Node trains, lets a timer abort a fit, and exits", () => expectWorks(process.execPath));
withConda("so does Bun", () => expectWorks(fromConda("Bun")));
withConda("so does Deno", () => expectWorks(fromConda("Deno"), "run", "--allow-read"));
