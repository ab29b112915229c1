import { files } from "../tasks/files.js";
import * as tasks from "../tasks/index.js";

type Call = (name: string, args: unknown[]) => Promise<unknown>;

files.read = async (path) => new Uint8Array(await (await fetch(`/${path}`)).arrayBuffer());

const here: Call = async (name, args) =>
  (tasks[name as keyof typeof tasks] as (...args: unknown[]) => unknown)(...args);

function inWorker(): Call {
  const worker = new Worker("/build/bench/web/web-host.js", { type: "module" });
  return (name, args) =>
    new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => (data.error ? reject(data.error) : resolve(data.result));
      worker.postMessage({ name, args });
    });
}

if (typeof document === "undefined") {
  onmessage = ({ data }) =>
    here(data.name, data.args).then(
      (result) => postMessage({ result }),
      (error) => postMessage({ error }),
    );
} else {
  Object.assign(globalThis, { call: location.hash === "#worker" ? inWorker() : here });
}
