import { ValueError } from "../errors.js";
import type { Weights } from "../network/types.js";
import type { Graph } from "./graph.js";

// The numbers in "input.tail".
const compress = 1;
const ignore = 2;

// At so many spreads from zero, rounding to float32 moves a value by 0.1% of a spread or more.
const farthestInFloat32 = 2 ** 15;

const largestFloat32 = 3.4028234e38;

/** Refuses values that a graph, which takes and gives float32, could not tell apart. */
export function requireResolved(what: string, level: number, spread: number): void {
  if (Math.abs(level) <= farthestInFloat32 * spread) return;
  throw new ValueError(
    `${what} is ${level.toPrecision(9)} ± ${spread.toPrecision(2)}, a variation that ONNX's float32 would blur. ` +
      "To export this model, subtract that offset from the data and fit again.",
  );
}

function scalingOf(weights: Weights, name: "input" | "target") {
  const { [`${name}.offset`]: offset, [`${name}.factor`]: factor } = weights;
  if (!offset || !factor) return undefined;
  for (const [i, level] of offset.data.entries())
    requireResolved(`Element ${i} of the ${name}`, level, 1 / (factor.data[i] as number));
  return { offset, factor };
}

function treatTails(graph: Graph, weights: Weights, scaled: string): string {
  const { "input.tail": tails, "input.bound": bounds } = weights;
  if (!tails?.data.some(Boolean) || !bounds) return scaled;
  const limits = (kind: number, limit: number) =>
    graph.floats(
      tails.shape,
      tails.data.map((tail) => (tail === kind ? limit : Infinity)),
    );
  const bound = bounds.data[0] as number;
  const magnitude = graph.node("Abs", [scaled]);
  const within = graph.node("Min", [magnitude, limits(compress, bound)]);
  const excess = graph.node("Add", [graph.node("Sub", [magnitude, within]), graph.floats([], [1])]);
  const treated = graph.node("Mul", [
    graph.node("Sign", [scaled]),
    graph.node("Add", [within, graph.node("Log", [excess])]),
  ]);
  if (!tails.data.includes(ignore)) return treated;
  const isIgnored = graph.node("Greater", [magnitude, limits(ignore, bound / 2)]);
  return graph.node("Where", [isIgnored, graph.floats([], [0]), treated]);
}

function addLogTerms(graph: Graph, weights: Weights, raw: string, scaled: string): string {
  const { "input.logKnee": knee, "input.logFactor": factor, "input.logOffset": offset } = weights;
  if (!knee || !factor || !offset) return scaled;
  const ratio = graph.node("Div", [graph.node("Abs", [raw]), graph.floats(knee.shape, knee.data)]);
  const finite = graph.node("Min", [
    graph.node("Add", [ratio, graph.floats([], [1])]),
    graph.floats([], [largestFloat32]),
  ]);
  const logarithm = graph.node("Mul", [graph.node("Sign", [raw]), graph.node("Log", [finite])]);
  const term = graph.node("Mul", [logarithm, graph.floats(factor.shape, factor.data)]);
  return graph.node("Add", [scaled, graph.node("Sub", [term, graph.floats(offset.shape, offset.data)])]);
}

export function scaleInputs(graph: Graph, weights: Weights, raw: string): string {
  const scaling = scalingOf(weights, "input");
  if (!scaling) return raw;
  const { offset, factor } = scaling;
  const centred = graph.node("Sub", [raw, graph.floats(offset.shape, offset.data)]);
  const scaled = graph.node("Mul", [centred, graph.floats(factor.shape, factor.data)]);
  return addLogTerms(graph, weights, raw, treatTails(graph, weights, scaled));
}

/** Takes flat outputs. */
export function unscaleOutputs(graph: Graph, weights: Weights, scaled: string): string {
  const scaling = scalingOf(weights, "target");
  if (!scaling) return scaled;
  const { offset, factor } = scaling;
  const centred = graph.node("Div", [scaled, graph.floats([factor.data.length], factor.data)]);
  return graph.node("Add", [centred, graph.floats([offset.data.length], offset.data)]);
}
