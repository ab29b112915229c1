import { layoutOf } from "../export/dynamics.js";
import type { Dynamics } from "../varying/dynamic-types.js";
import type { Graph, Output } from "./graph.js";

/** Adds the graph's `state` and `inputs`, and one step from them. `network` adds the network that gives the steps. */
export function addStep(graph: Graph, dynamics: Dynamics, network: (regressors: string) => string): Output[] {
  const { inputs, outputs, members, moves, limits } = dynamics;
  const { order, firstInput, steps, averaged } = layoutOf(dynamics);
  const size = moves.length;
  const times = (value: string, rows: number, cols: number, entry: (row: number, col: number) => number) => {
    const entries = Array.from({ length: rows * cols }, (_, i) => entry(Math.floor(i / cols), i % cols));
    return graph.node("MatMul", [value, graph.floats([rows, cols], entries)]);
  };

  const state = graph.input("state", [size]);
  const parts = [graph.columns(state, 0, firstInput)];
  if (inputs > 0) parts.push(graph.input("inputs", [inputs]));
  if (size > firstInput) parts.push(graph.columns(state, firstInput, size));
  const regressors = graph.node("Concat", parts, { axis: 1 });
  let next = graph.node("Add", [
    times(regressors, size + inputs, size, (from, to) => Number(moves[to]?.[0] === from)),
    times(network(regressors), steps, size, (from, to) => Number(moves[to]?.[1] === from)),
  ]);
  if (limits) {
    const ends = (held: number[], none: number) =>
      graph.floats(
        [size],
        moves.map((_, i) => held[i] ?? none),
      );
    next = graph.node("Min", [graph.node("Max", [next, ends(limits.low, -Infinity)]), ends(limits.high, Infinity)]);
  }
  const each = Array.from({ length: members }, (_, k) => graph.columns(next, k * order, k * order + outputs));
  let sum = graph.node("Sum", each);
  if (averaged < members)
    sum = graph.node("Sub", [sum, graph.node("Add", [graph.node("Min", each), graph.node("Max", each)])]);
  const mean = graph.node("Div", [sum, graph.floats([1], [averaged])]);
  return [
    { name: "outputs", value: mean, shape: [outputs] },
    { name: "nextState", value: next, shape: [size] },
  ];
}
