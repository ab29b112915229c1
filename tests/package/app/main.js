import * as modenet from "modenet";
import { readCsv } from "modenet/io";
import { toOnnx } from "modenet/onnx";
import { report } from "./report.js";
import { train } from "./train.js";

async function run() {
  const page = await train(modenet);
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  const { data } = await new Promise((resolve, reject) =>
    Object.assign(worker, { onmessage: resolve, onerror: reject }),
  );
  const { columns } = await readCsv(new Blob(["a;b\n1;2\n"]));
  const exported = toOnnx(new modenet.MatrixNet({ input: [2], output: { classes: 2 } })).length > 0;
  return { page, worker: data, columns, exported };
}

report(run());
