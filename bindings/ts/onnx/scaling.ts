import { compress, ignore, scalingOf, smallestFloat32 } from "../export/scaling.js";
import type { Shape, Weights } from "../network/types.js";
import { largestFloat32 } from "../tensor.js";
import type { Transform } from "../varying/types.js";
import type { Graph } from "./graph.js";

/** Gives the elements that have a logarithm `log(x)`, and those that have an asinh `asinh(x, their scales)`. */
function byTransform(
  graph: Graph,
  transforms: Transform[],
  shape: Shape,
  x: string,
  change: { log(): string; asinh(scales: string): string },
): string {
  const floats = (of: (transform: Transform) => number | boolean) =>
    graph.floats(
      shape,
      transforms.map((each) => Number(of(each))),
    );
  const where = (has: (transform: Transform) => boolean, changed: () => string, otherwise: string) =>
    transforms.some(has)
      ? graph.node("Where", [graph.node("Greater", [floats(has), graph.floats([], [0])]), changed(), otherwise])
      : otherwise;
  return where(
    (each) => typeof each === "object",
    () => change.asinh(floats((each) => (typeof each === "object" ? each.asinh : 1))),
    where((each) => each === "log", change.log, x),
  );
}

export function applyTransforms(graph: Graph, transforms: Transform[], shape: Shape, x: string): string {
  return byTransform(graph, transforms, shape, x, {
    log: () => graph.node("Log", [graph.node("Max", [x, graph.floats([], [smallestFloat32])])]),
    asinh: (scales) => graph.node("Asinh", [graph.node("Div", [x, scales])]),
  });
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
  const { offset, factor, transforms } = scaling;
  const centred = graph.node("Sub", [
    applyTransforms(graph, transforms, offset.shape, raw),
    graph.floats(offset.shape, offset.data),
  ]);
  const scaled = graph.node("Mul", [centred, graph.floats(factor.shape, factor.data)]);
  return addLogTerms(graph, weights, raw, treatTails(graph, weights, scaled));
}

/** Takes flat outputs. */
export function unscaleOutputs(graph: Graph, weights: Weights, scaled: string): string {
  const scaling = scalingOf(weights, "target");
  if (!scaling) return scaled;
  const { offset, factor, transforms } = scaling;
  const centred = graph.node("Div", [scaled, graph.floats([factor.data.length], factor.data)]);
  const y = graph.node("Add", [centred, graph.floats([offset.data.length], offset.data)]);
  return byTransform(graph, transforms, [transforms.length], y, {
    log: () => graph.node("Exp", [y]),
    asinh: (scales) => graph.node("Mul", [graph.node("Sinh", [y]), scales]),
  });
}
