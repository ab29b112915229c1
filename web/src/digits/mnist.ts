import type { Tensor } from "modenet";
import { readIdx } from "modenet/io";

export interface Labelled {
  x: Tensor;
  y: Tensor;
}

export type Mnist = Record<"train" | "test", Labelled>;

export async function downloadMnist(base: string, onProgress: (loaded: number, total: number) => void): Promise<Mnist> {
  let [loaded, total] = [0, 0];
  async function read(name: string): Promise<Tensor> {
    const response = await fetch(new URL(`mnist/${name}.bin`, base));
    if (!response.ok || !response.body)
      throw new Error(`MNIST could not be downloaded: the server answered ${response.status}.`);
    total += Number(response.headers.get("content-length"));
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        loaded += chunk.length;
        onProgress(loaded, Math.max(total, loaded));
        controller.enqueue(chunk);
      },
    });
    return readIdx(new Response(response.body.pipeThrough(counter)));
  }
  const part = async (name: string) => {
    const [x, y] = await Promise.all([read(`${name}-images-idx3`), read(`${name}-labels-idx1`)]);
    return { x, y };
  };
  const [train, test] = await Promise.all([part("train"), part("t10k")]);
  return { train, test };
}

export function imageAt({ x }: Labelled, index: number): Tensor {
  return { shape: [28, 28], data: x.data.slice(784 * index, 784 * (index + 1)) };
}
