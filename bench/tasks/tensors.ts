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

/** 30% of the values become NaN. */
export function withHoles({ shape, data }: Tensor<Float64Array>): Tensor<Float64Array> {
  const draws = noise(data.length, 9);
  return { shape, data: data.map((value, i) => ((draws[i] as number) < 0.3 ? Number.NaN : value)) };
}

function timed<Result>(call: () => Result): { seconds: number; result: Result } {
  const times: number[] = [];
  for (;;) {
    const start = performance.now();
    const result = call();
    times.push((performance.now() - start) / 1000);
    if (times.length >= 3 && times.reduce((a, b) => a + b) > 0.4) return { seconds: median(times), result };
  }
}

export function timeHosvd(shape: number[], rank: number, kind: TensorKind): { seconds: number; error: number } {
  const x = testTensor(shape, rank, kind);
  const { seconds, result } = timed(() => hosvd(x, { ranks: rank }));
  return { seconds, error: result.relativeError };
}

/** The error is the relative one at the holes. */
export function timeMaskedHosvd(
  shape: number[],
  rank: number,
  iterations?: number,
): { seconds: number; error: number } {
  const x = testTensor(shape, rank, "low rank and 1% noise");
  const holed = withHoles(x);
  const { seconds, result } = timed(() => hosvd(holed, { ranks: rank, mask: "nan", iterations }));
  const fit = reconstruct(result).data;
  let [errors, squares] = [0, 0];
  for (const [i, value] of x.data.entries()) {
    if (!Number.isNaN(holed.data[i])) continue;
    errors += (value - (fit[i] as number)) ** 2;
    squares += value ** 2;
  }
  return { seconds, error: Math.sqrt(errors / squares) };
}
