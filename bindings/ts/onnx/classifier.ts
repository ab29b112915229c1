import { arraysOf, interceptVariance, leastVariance, scalingOfPlaces } from "../export/classifier.js";
import type { ClassifierParts } from "../teach/parts.js";
import { sizeOf } from "../tensor.js";
import { Graph } from "./graph.js";
import { addOperations } from "./network.js";
import { scaleInputs } from "./scaling.js";

/** Adds zeros after the columns of a [batch, any] value. */
const padded = (graph: Graph, x: string, zeros: number) =>
  zeros > 0 ? graph.node("Pad", [x, graph.integers([0, 0, 0, zeros])]) : x;

function addFeatures(graph: Graph, parts: ClassifierParts): string {
  const { layout, inputShape, resampling, duration, branches } = parts;
  const array = arraysOf(parts);
  const size = layout.channels * layout.places;
  let x = graph.input("input", inputShape);
  if (resampling) x = graph.node("MatMul", [x, graph.floats(resampling.shape, resampling.data)]);
  x = scaleInputs(graph, scalingOfPlaces(parts), graph.reshape(x, [size]));
  const tail = new Float32Array(size + duration.length);
  tail.set(duration, size);
  if (duration.length > 0)
    x = graph.node("Add", [padded(graph, x, duration.length), graph.floats([tail.length], tail)]);

  const source = { byRow: false, get: (name: string, shape: number[]) => graph.floats(shape, array(name).data) };
  const results = branches.map(({ first, input, output, operations }) => {
    const own = graph.reshape(graph.columns(x, first, first + sizeOf(input)), input);
    return graph.reshape(addOperations(graph, operations, own, source), [sizeOf(output)]);
  });
  const [centres, gains] = [array("features.centres"), array("features.gains")];
  const count = branches.reduce((sum, { output }) => sum + sizeOf(output), 0);
  const features = padded(graph, graph.node("Concat", results, { axis: 1 }), centres.data.length - count);
  return graph.node("Mul", [
    graph.node("Sub", [features, graph.floats(centres.shape, centres.data)]),
    graph.floats(gains.shape, gains.data),
  ]);
}

export function exportClassifier(parts: ClassifierParts): Uint8Array<ArrayBuffer> {
  const graph = new Graph();
  const array = arraysOf(parts);
  const constant = (name: string) => graph.floats(array(name).shape, array(name).data);
  const number = (value: number) => graph.floats([], [value]);
  const add = (a: string, b: string) => graph.node("Add", [a, b]);
  const times = (a: string, b: string) => graph.node("Mul", [a, b]);
  const affine = (x: string, matrix: string, bias: string) =>
    graph.node("Gemm", [x, constant(matrix), constant(bias)], { transB: 1 });
  const squares = (x: string) => graph.node("ReduceSumSquare", [x], { axes: [1] });

  const features = addFeatures(graph, parts);
  const scores = affine(features, "head.weight", "head.bias");
  const sketchSize = array("familiarity.span").shape[1] as number;
  const runs = graph.reshape(features, [array("features.gains").data.length / sketchSize, sketchSize]);
  const sketch = graph.node("ReduceSum", [runs, graph.integers([1])], { keepdims: 0 });
  const explained = squares(affine(sketch, "familiarity.span", "familiarity.offsets"));
  const left = graph.node("Sub", [add(squares(sketch), number(interceptVariance)), explained]);
  const variance = add(graph.node("Relu", [left]), number(leastVariance));

  const [onVariance = 0, onTop = 0, constantTerm = 0] = array("judge.strangeness").data;
  const top = graph.node("ReduceMax", [scores], { axes: [1] });
  const sum = add(times(graph.node("Log", [variance]), number(onVariance)), times(top, number(onTop)));
  const familiar = graph.node("Gather", [constant("judge.familiar"), graph.node("ArgMax", [scores], { axis: 1 })]);
  const strangeness = graph.node("Min", [add(sum, number(constantTerm)), graph.node("Sub", [variance, familiar])]);
  const spread = graph.node("Sqrt", [add(variance, constant("judge.usualVariance"))]);
  const logits = graph.node("Div", [times(scores, constant("judge.sharpness")), spread]);
  return graph.finish(
    [
      { name: "output", value: graph.node("Softmax", [logits], { axis: 1 }), shape: [parts.labels.length] },
      { name: "strangeness", value: strangeness, shape: [1] },
    ],
    { labels: parts.labels },
  );
}
