import type { Network } from "../networks.js";

/** ONNX Runtime Web on the model that modenet exports. It is loaded as published, so that its workers find their script. */
export async function loadSession(
  model: Uint8Array,
  { input }: Network,
): Promise<(x: Float32Array, batch: number) => Promise<unknown>> {
  const url = "/node_modules/onnxruntime-web/dist/ort.wasm.min.mjs";
  const { InferenceSession, Tensor }: typeof import("onnxruntime-web") = await import(url);
  const session = await InferenceSession.create(model);
  return (x, batch) => session.run({ input: new Tensor(x, [batch, ...input]) });
}
