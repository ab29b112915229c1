import { files } from "../tasks/files.js";
import { type Call, dispatch } from "./dispatch.js";

files.read = async (path) => new Uint8Array(await (await fetch(`/${path}`)).arrayBuffer());

function inWorker(): Call {
  const worker = new Worker("/build/bench/web/web-host.js", { type: "module" });
  return (name, args) =>
    new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => (data.error ? reject(data.error) : resolve(data.result));
      worker.postMessage({ name, args });
    });
}

if (typeof document === "undefined") {
  self.onmessage = ({ data }) =>
    dispatch(data.name, data.args).then(
      (result) => postMessage({ result }),
      (error) => postMessage({ error }),
    );
} else {
  Object.assign(globalThis, { call: location.hash === "#worker" ? inWorker() : dispatch });
}
