import type { Profiler } from "node:inspector";
import { Session as Inspector } from "node:inspector/promises";
import { init } from "modenet";
import { labels, nameOf, noise, reference, sizeOf, twoLayers } from "../networks.js";
import { percent, table } from "../report.js";
import { build } from "../tasks/modenet.js";

/** The profiler's hits in training: the caller's work alone, its share of parallel loops, and its waits for the other. */
function hitsOf({ nodes }: Profiler.Profile) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const hits = { outside: 0, serial: 0, shared: 0, waiting: 0 };
  const visit = (id: number, part: keyof typeof hits) => {
    const { callFrame, hitCount = 0, children = [] } = byId.get(id) as Profiler.ProfileNode;
    const name = callFrame.functionName;
    if (name.includes("ThreadPool::run(")) {
      if (part !== "outside") hits.waiting += hitCount;
      for (const child of children) visit(child, part === "outside" ? part : "shared");
      return;
    }
    const here = part === "outside" && name.includes("::resume(modenet::Training") ? "serial" : part;
    hits[here] += hitCount;
    for (const child of children) visit(child, here);
  };
  visit(1, "outside");
  if (hits.shared === 0) throw new Error("The profile names no parallel loop.");
  return hits;
}

/** Amdahl's serial share of training steps, by Node's profiler on the wasm as linked, which has its functions' names. */
export async function serialShare(): Promise<void> {
  await init({ threads: 2, simd: "simd128", wasmUrl: () => "build/wasm/simd128/threaded.wasm" });
  const inspector = new Inspector();
  inspector.connect();
  await inspector.post("Profiler.enable");
  const row = table(
    "The serial share of a training step at batch 64, of one thread's time",
    "Input",
    "Serial work",
    "With the waits at the ends of loops",
  );
  for (const network of [twoLayers([12, 29]), reference, twoLayers([3, 32, 32])]) {
    const count = 4096;
    const x = { shape: [count, ...network.input], data: noise(count * sizeOf(network.input)) };
    const net = build(network);
    const fit = (epochs: number) => net.fit(x, labels(count, 10), { epochs, batchSize: 64 });
    const { seconds } = await fit(2);
    await inspector.post("Profiler.start");
    await fit(Math.ceil(8 / seconds));
    const { serial, shared, waiting } = hitsOf((await inspector.post("Profiler.stop")).profile);
    row(nameOf(network), ...[serial, serial + waiting].map((hits) => percent(hits / (serial + 2 * shared), 1)));
  }
}
