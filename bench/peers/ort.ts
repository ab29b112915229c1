import type { Network } from "../networks.js";

/** ONNX Runtime Web on the model that modenet exports. It is loaded as published, so that its workers find their script. */
export async function loadSession(
  model: Uint8Array,
  { input }: Network,
  threads: number,
): Promise<(x: Float32Array, batch: number) => Promise<unknown>> {
  const url = "location" in globalThis ? "/node_modules/onnxruntime-web/dist/ort.wasm.min.mjs" : "onnxruntime-web";
  const { env, InferenceSession, Tensor }: typeof import("onnxruntime-web") = await import(url);
  env.wasm.numThreads = threads;
  const session = await InferenceSession.create(model);
  return (x, batch) => session.run({ input: new Tensor(x, [batch, ...input]) });
}
