import type { MatrixNet } from "../network/matrix-net.js";
import type { VaryingModel } from "../varying/varying-model.js";
import { type Graph, int64 } from "./graph.js";
import type { WeightSource } from "./network.js";
import { requireResolved } from "./scaling.js";

// From a cubic's values at t = 0, 1/3, 2/3 and 1 to its coefficients of 1, t, t² and t³.
const toPowers = [
  [1, 0, 0, 0],
  [-5.5, 9, -4.5, 1],
  [9, -22.5, 18, -4.5],
  [-4.5, 13.5, -13.5, 4.5],
];

/** The interval that each row's parameter lies in, [batch], and its place there from 0 to 1, [batch, 1]. */
function locate(graph: Graph, parameter: string, knots: Float64Array): { interval: string; t: string } {
  const intervals = Math.max(knots.length - 1, 1);
  const starts = knots.slice(0, intervals);
  const widths = starts.map((start, i) => (knots[i + 1] ?? start + 1) - start);
  const passed = graph.node("Greater", [
    parameter,
    graph.floats([intervals], [...knots.slice(1, intervals), Infinity]),
  ]);
  const interval = graph.node("ReduceSum", [graph.node("Cast", [passed], { to: int64 }), graph.integers([1])], {
    keepdims: 0,
  });
  const pick = (values: Float64Array) => graph.node("Gather", [graph.floats([intervals, 1], values), interval]);
  const place = graph.node("Div", [graph.node("Sub", [parameter, pick(starts)]), pick(widths)]);
  return { interval, t: graph.node("Clip", [place, graph.floats([], [0]), graph.floats([], [1])]) };
}

/** One axis's weighting functions, [batch, rank], by Horner's rule on each interval's cubic. */
function addFunctions(
  graph: Graph,
  model: VaryingModel,
  layer: number,
  axis: number,
  { interval, t }: ReturnType<typeof locate>,
): string {
  const knots = model.grid[axis] as Float64Array;
  const starts = Array.from(knots.slice(0, Math.max(knots.length - 1, 1)));
  const samples = [0, 1, 2, 3].map((third) =>
    model.weightingFunctions(
      layer,
      axis,
      starts.map((start, i) => start + (((knots[i + 1] ?? start) - start) * third) / 3),
    ),
  );
  const { shape, data } = samples[0] as (typeof samples)[number];
  const terms = toPowers.map((shares) => {
    const coefficients = data.map((_, i) =>
      shares.reduce((sum, share, third) => sum + share * (samples[third]?.data[i] as number), 0),
    );
    return graph.node("Gather", [graph.floats(shape, coefficients), interval]);
  });
  return terms.reduceRight((sum, term) => graph.node("Add", [graph.node("Mul", [sum, t]), term]));
}

/** The weights at each row's parameters, which are clamped to their ranges. `local` is the network at any point. */
export function varyingWeights(graph: Graph, model: VaryingModel, local: MatrixNet, parameters: string): WeightSource {
  for (const [axis, knots] of model.grid.entries()) {
    const [low, high] = [knots[0] as number, knots.at(-1) as number];
    if (low < high) requireResolved(`Parameter ${axis}`, (low + high) / 2, (high - low) / 2);
  }
  const places = model.grid.map((knots, axis) => locate(graph, graph.columns(parameters, axis, axis + 1), knots));
  const arrays = Object.entries(local.getWeights());
  const flat = new Map<string, string>();
  for (const [layer, { core }] of model.describe().layers.entries()) {
    let count = 1;
    const termWeights = places
      .map((place, axis) => addFunctions(graph, model, layer, axis, place))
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
    let offset = 0;
    for (const [name, { data }] of arrays.filter(([key]) => key.startsWith(`${local.layers[layer]?.name}.`))) {
      flat.set(name, graph.columns(weights, offset, offset + data.length));
      offset += data.length;
    }
  }
  return { byRow: true, get: (name, shape) => graph.reshape(flat.get(name) as string, shape) };
}
