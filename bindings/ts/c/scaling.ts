import { scalingOf, smallestFloat32 } from "../export/scaling.js";
import type { Weights } from "../network/types.js";
import type { Transform } from "../varying/types.js";
import { clamp, logTerm, treatTail } from "./helpers.js";
import { float, type Source } from "./source.js";

/** The expression for a transformed value. */
export function transformed(source: Source, transform: Transform, value: string): string {
  if (transform === "none") return value;
  if (transform === "log") return `logf(${source.call(clamp, value, float(smallestFloat32), "HUGE_VALF")})`;
  return `asinhf(${value} / ${float(transform.asinh)})`;
}

/** From raw `x` to scaled `y`. Returns where the result is. */
export function scaleInputs(source: Source, weights: Weights, x: string, y: string, size: number): string {
  const scaling = scalingOf(weights, "input");
  const table = (name: string, type?: "int") => `${source.table(name, weights[name]?.data ?? [], type)}[i]`;
  source.forEach(size, `${y}[i] = ${x}[i]`);
  if (!scaling) return y;
  for (const [i, transform] of scaling.transforms.entries()) {
    if (transform !== "none") source.body.push(`${y}[${i}] = ${transformed(source, transform, `${y}[${i}]`)};`);
  }
  source.forEach(size, `${y}[i] = (${y}[i] - ${table("input.offset")}) * ${table("input.factor")}`);
  const bound = weights["input.bound"]?.data[0];
  if (weights["input.tail"]?.data.some(Boolean) && bound !== undefined)
    source.forEach(size, `${y}[i] = ${source.call(treatTail, `${y}[i]`, table("input.tail", "int"), float(bound))}`);
  if (weights["input.logFactor"]) {
    const terms = ["input.logKnee", "input.logFactor", "input.logOffset"].map((name) => table(name));
    source.forEach(size, `${y}[i] += ${source.call(logTerm, `${x}[i]`, ...terms)}`);
  }
  return y;
}

export function unscaleOutputs(source: Source, weights: Weights, x: string, size: number): void {
  const scaling = scalingOf(weights, "target");
  if (!scaling) {
    source.forEach(size, `outputs[i] = ${x}[i]`);
    return;
  }
  const [offset, factor] = [
    source.table("target.offset", scaling.offset.data),
    source.table("target.factor", scaling.factor.data),
  ];
  source.forEach(size, `outputs[i] = ${x}[i] / ${factor}[i] + ${offset}[i]`);
  for (const [i, transform] of scaling.transforms.entries()) {
    if (transform === "none") continue;
    const inverse = transform === "log" ? "expf" : `${float(transform.asinh)} * sinhf`;
    source.body.push(`outputs[${i}] = ${inverse}(outputs[${i}]);`);
  }
}
