import { writeFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { root } from "../../scripts/process.js";
import { minimumOf } from "./manual.js";
import { emptyProject, installTarball, installTools, run, toolIn } from "./project.js";

const project = emptyProject();
const source = `import { init, MatrixNet } from "modenet"; import { readCsv } from "modenet/io"; import { toOnnx } from "modenet/onnx";
  import { toC } from "modenet/c";
  export async function use() {
    await init({ wasmUrl: new URL("file:///wasm") });
    using net = new MatrixNet({ input: [2], output: { classes: 2 } });
    net.predict((await readCsv(toOnnx(net))).select(["a"]));
    toC(net, { name: "net" }).trim();
    // @ts-expect-error
    await net.fit([], [], { epoch: 1 });
  }`;

beforeAll(async () => {
  await installTarball(project);
  await installTools(project, `typescript@~${minimumOf("TypeScript")}.0`, "@types/node@26.6.13");
  for (const name of ["typed.ts", "typed.cts"]) writeFileSync(path.join(project, name), source);
});

/** What the compiler that is installed in `folder` says of the consumer's files. */
async function complaints(folder, options, files) {
  const compilerOptions = { noEmit: true, strict: true, target: "es2022", skipDefaultLibCheck: true, ...options };
  writeFileSync(path.join(project, "tsconfig.json"), JSON.stringify({ compilerOptions, files }));
  const { stdout, code } = await run(toolIn(folder, "tsc"), [], project).catch((error) => error);
  return code ? `${code}: ${stdout}` : stdout;
}

describe.each([
  ["the oldest TypeScript of the manual", project],
  ["the TypeScript that builds the package", root],
])("%s", (_, folder) => {
  test("accepts a project for the browser, without Node's types", async () => {
    const options = { module: "esnext", moduleResolution: "bundler", lib: ["es2022", "dom"], types: [] };
    expect(await complaints(folder, options, ["typed.ts"])).toBe("");
  });

  test("accepts ES modules and CommonJS for Node, without the DOM's types", async () => {
    const options = { module: "node16", lib: ["es2022"], types: ["node"] };
    expect(await complaints(folder, options, ["typed.ts", "typed.cts"])).toBe("");
  });
});
