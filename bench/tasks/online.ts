import { BilinearModel, MatrixNet } from "modenet";
import { noise } from "../networks.js";
import { callsPerSecond } from "../timing.js";

const shape = [28, 28];
const samples = Array.from({ length: 64 }, (_, i) => ({ shape, data: noise(784, i + 1).map((value) => value - 0.5) }));

/** One-sample calls a second, on noise, so that every call has an error to learn from. */
export async function updateSpeed(of: "model" | "kaczmarz" | "adam", seconds: number): Promise<number> {
  const model =
    of === "model"
      ? new BilinearModel({ input: shape })
      : new MatrixNet({ input: shape, output: { classes: 10 }, optimizer: of });
  let k = 0;
  const next = () => samples[k++ % 61] as (typeof samples)[number];
  const speed = await callsPerSecond(
    model instanceof BilinearModel ? () => model.update(next(), next()) : () => model.partialFit(next(), k % 10),
    seconds,
  );
  model.dispose();
  return speed;
}
