import { hosvd, reconstruct, type Tensor } from "modenet";
import { noise, sizeOf } from "../networks.js";

import { median } from "../timing.js";

export type TensorKind = "noise" | "low rank and 1% noise" | "low rank";

export function testTensor(shape: number[], rank: number, kind: TensorKind): Tensor<Float64Array> {
  const random = (size: number[], seed: number) => ({
    shape: size,
    data: new Float64Array(noise(sizeOf(size), seed)).map((value) => value - 0.5),
  });
  const x = random(shape, 1);
  if (kind === "noise") return x;
  const clean = reconstruct({
    core: random(
      shape.map(() => rank),
      2,
    ),
    factors: shape.map((size, mode) => random([size, rank], 3 + mode)),
  });
  const level =
    kind === "low rank"
      ? 0
      : 0.01 * Math.sqrt((12 * clean.data.reduce((sum, value) => sum + value * value, 0)) / clean.data.length);
  return { shape, data: clean.data.map((value, i) => value + level * (x.data[i] as number)) };
}

export function timeHosvd(shape: number[], rank: number, kind: TensorKind): { seconds: number; error: number } {
  const x = testTensor(shape, rank, kind);
  const times: number[] = [];
  let error = 0;
  while (times.length < 3 || (times.reduce((a, b) => a + b) < 1 && times.length < 200)) {
    const start = performance.now();
    error = hosvd(x, { ranks: rank }).relativeError;
    times.push((performance.now() - start) / 1000);
  }
  return { seconds: median(times), error };
}
