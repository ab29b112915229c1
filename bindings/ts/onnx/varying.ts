import type { Intervals, VaryingParts } from "../export/model.js";
import type { ColumnRange } from "../varying/types.js";
import { type Graph, int64 } from "./graph.js";
import type { WeightSource } from "./network.js";
import { applyTransforms } from "./scaling.js";

/** The interval that each row's parameter lies in, [batch], and its place there from 0 to 1, [batch, 1]. */
function locate(graph: Graph, parameter: string, { starts, widths }: Intervals): { interval: string; t: string } {
  const passed = graph.node("Greater", [parameter, graph.floats([starts.length], [...starts.slice(1), Infinity])]);
  const interval = graph.node("ReduceSum", [graph.node("Cast", [passed], { to: int64 }), graph.integers([1])], {
    keepdims: 0,
  });
  const pick = (values: Float64Array) => graph.node("Gather", [graph.floats([starts.length, 1], values), interval]);
  const place = graph.node("Div", [graph.node("Sub", [parameter, pick(starts)]), pick(widths)]);
  return { interval, t: graph.node("Clip", [place, graph.floats([], [0]), graph.floats([], [1])]) };
}

export function clampInputs(graph: Graph, { ranges, local }: VaryingParts, inputs: string): string {
  if (ranges.inputs.length === 0) return inputs;
  const ends = (end: keyof ColumnRange) =>
    graph.floats(
      local.input,
      ranges.inputs.map((range) => range[end]),
    );
  return graph.node("Min", [graph.node("Max", [inputs, ends("least")]), ends("most")]);
}

/** The weights at each row's parameters, which are clamped to their ranges. */
export function varyingWeights(
  graph: Graph,
  { intervals, layers, transforms }: VaryingParts,
  raw: string,
): WeightSource {
  const parameters = applyTransforms(graph, transforms.parameters, [intervals.length], raw);
  const places = intervals.map((each, axis) => locate(graph, graph.columns(parameters, axis, axis + 1), each));
  const flat = new Map<string, string>();
  for (const { core, cubics, arrays } of layers) {
    let count = 1;
    const termWeights = places
      // The weighting functions, [batch, rank], by Horner's rule.
      .map(({ interval, t }, axis) =>
        (cubics[axis] ?? [])
          .map(({ shape, data }) => graph.node("Gather", [graph.floats(shape, data), interval]))
          .reduceRight((sum, term) => graph.node("Add", [graph.node("Mul", [sum, t]), term])),
      )
      .reduce((product, functions, axis) => {
        count *= core.shape[axis - 1] as number;
        const rank = core.shape[axis] as number;
        return graph.reshape(
          graph.node("Mul", [graph.reshape(product, [count, 1]), graph.reshape(functions, [1, rank])]),
          [count * rank],
        );
      });
    const size = core.shape.at(-1) as number;
    const weights = graph.node("MatMul", [termWeights, graph.floats([core.data.length / size, size], core.data)]);
    for (const { name, start, end } of arrays) flat.set(name, graph.columns(weights, start, end));
  }
  return { byRow: true, get: (name, shape) => graph.reshape(flat.get(name) as string, shape) };
}
