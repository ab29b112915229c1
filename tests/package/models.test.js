import { writeFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { root } from "../../scripts/process.js";
import { emptyProject, installTarball, installTools, run, toolIn } from "./project.js";

const project = emptyProject();
beforeAll(async () => {
  await installTarball(project);
  await installTools(project, "vue@3.5.49", "esbuild@0.28.2");
});

const models = `import * as modenet from "modenet";
  await modenet.init({ threads: 1 });
  const x = [[1, 2], [3, 5]];
  const makers = [
    () => new modenet.MatrixNet({ input: [2, 2], output: { classes: 2 } }),
    () => new modenet.BilinearModel({ input: [2, 2] }),
    () => new modenet.FieldForecaster({ shape: [2, 2] }),
    () => modenet.VaryingModel.fit({ parameters: [0, 0, 1, 1], inputs: [0, 5, 0, 5], outputs: [0, 1, 0, 2] }),
  ];`;

async function output(name, source) {
  if (source) writeFileSync(path.join(project, name), source);
  return JSON.parse((await run(process.execPath, [name], project)).stdout);
}

test("every model works in Vue's ref and reactive, with reactive data too", async () => {
  const source = `${models} import { reactive, ref } from "vue"; import { toOnnx } from "modenet/onnx";
    const data = reactive(x);
    const uses = [
      async (net) => [await net.fit([data], [1], reactive({ epochs: 1 })), toOnnx(net), net.predict(data)].at(-1),
      (model) => [model.update(data, data), model.predict(data)].at(-1),
      (model) => [model.observe(data), model.forecast()].at(-1),
      (model) => model.predict([0.5], data.flat()),
    ];
    const shapes = [];
    for (const [i, make] of makers.entries())
      for (const model of [ref(await make()).value, reactive({ model: await make() }).model, reactive(await make())])
        shapes.push(String((await uses[i](model)).shape));
    console.log(JSON.stringify(shapes));`;
  expect(await output("vue.js", source)).toEqual(["2", "2,2", "2,2", "4,1"].flatMap((shape) => Array(3).fill(shape)));
});

test.each([
  ["is missing", "undefined"],
  ["is a polyfill that comes late", 'Symbol("dispose")'],
])("a transpiled `using` disposes of every model where Symbol.dispose %s", async (_, symbol) => {
  // The engine's own Symbol.dispose cannot be deleted, so Symbol is replaced by a copy without it.
  const copy = `const Native = Symbol; globalThis.Symbol = (name) => Native(name);
    for (const key of Object.getOwnPropertyNames(Native)) if (!(key in Symbol) && key !== "dispose") Symbol[key] = Native[key];`;
  writeFileSync(path.join(project, "old-engine.js"), copy);
  writeFileSync(
    path.join(project, "using.js"),
    `import "./old-engine.js"; ${models} Symbol.dispose = ${symbol};
    const errors = [];
    for (const make of makers) {
      let escaped;
      { using model = await make(); escaped = model; }
      try { escaped.save(); } catch (error) { errors.push(error.name); }
    }
    console.log(JSON.stringify(errors));`,
  );
  await run(toolIn(project, "esbuild"), ["using.js", "--target=es2022", "--outfile=lowered.js"], project);
  expect(await output("lowered.js")).toEqual(Array(4).fill("DisposedError"));
});

test("the types know a classifier from a regression, inside a ref too", async () => {
  writeFileSync(
    path.join(project, "kinds.ts"),
    `import { type ClassOutput, MatrixNet, type MatrixNetOptions } from "modenet"; import { toOnnx } from "modenet/onnx";
    import { ref } from "vue";
    const net = new MatrixNet({ input: 4, output: { classes: 3 } });
    const { accuracy, confusion } = net.evaluate([], []);
    export const numbers: number[] = [accuracy, ...confusion.data, net.config.output.classes, net.partialFit([], []).accuracy];
    export const probabilities: Float32Array = net.predict([]).data;
    export const loaded: number = MatrixNet.load<ClassOutput>(net.save()).evaluate([], []).accuracy;
    export const label: string = MatrixNet.load(net.save({ metadata: ["a"] })).metadata[0];
    const regression = new MatrixNet({ input: [4], output: { shape: [2], activation: "tanh" } });
    export const rmse: number = regression.evaluate([], []).rmse + regression.config.output.shape.length;
    // @ts-expect-error
    export const none: number = regression.evaluate([], []).accuracy;
    // @ts-expect-error
    export const unknown: number = MatrixNet.load(net.save()).evaluate([], []).accuracy;
    export const either: MatrixNet[] = [net, regression, ref(net).value, new MatrixNet(net.config as MatrixNetOptions)];
    export const again = [new MatrixNet(net.config), new MatrixNet(MatrixNet.load(net.save()).config)];
    toOnnx(ref(regression).value);`,
  );
  const options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "kinds.ts"];
  expect((await run(toolIn(root, "tsc"), options, project).catch((error) => error)).stdout).toBe("");
});
