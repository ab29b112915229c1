import { labels, type Network, noise, sizeOf } from "../networks.js";
import type { Peer } from "../peers/peer.js";
import { callsPerSecond } from "../timing.js";

export type PeerName = "tfjs" | "jax";

let peer: Peer;

/** Each peer gets a page of its own. */
export async function startPeer(name: PeerName): Promise<void> {
  peer = await (await (name === "tfjs" ? import("../peers/tfjs.js") : import("../peers/jax.js"))).load();
}

function oneHot(classesOfSamples: ArrayLike<number>, classes: number): Float32Array<ArrayBuffer> {
  const result = new Float32Array(classesOfSamples.length * classes);
  for (let i = 0; i < classesOfSamples.length; i++) result[i * classes + (classesOfSamples[i] as number)] = 1;
  return result;
}

/** Samples a second. The peer is spared shuffling, scaling and laying out its batches, and its compile time. */
export async function peerSpeed(job: "step" | "predict", network: Network, batch: number, seconds: number): Promise<number> {
  const { modelOf } = await import("../peers/peer.js");
  const hasHead = network.classes > 0;
  const trainer = peer(modelOf(network), hasHead ? "crossEntropy" : "squaredError", hasHead ? "adam" : "sgd");
  const x = noise(batch * sizeOf(network.input)).map((value) => value - 0.5);
  const y = hasHead ? oneHot(labels(batch, network.classes), network.classes) : x;
  const call = job === "step" ? () => trainer.step(x, y, batch, 1e-4) : () => trainer.predict(x, batch);
  await call();
  const speed = batch * (await callsPerSecond(call, seconds));
  trainer.dispose();
  return speed;
}
