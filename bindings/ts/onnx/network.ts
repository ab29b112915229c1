import type { MatrixNet } from "../network/matrix-net.js";
import type { Activation, LayerInfo, Shape } from "../network/types.js";
import { sizeOf } from "../tensor.js";
import type { Graph } from "./graph.js";
import { scaleInputs, unscaleOutputs } from "./scaling.js";

export interface WeightSource {
  /** Whether each row of the batch has its own weights, with that axis in front. */
  byRow: boolean;
  get(name: string, shape: number[]): string;
}

// LeakyRelu's default slope is modenet's, 0.01.
const operators: Record<Activation, string> = {
  identity: "Identity",
  relu: "Relu",
  leakyRelu: "LeakyRelu",
  tanh: "Tanh",
  sigmoid: "Sigmoid",
};

const extentOf = (shape: Shape) => [1, 1, ...shape].slice(-3) as [channels: number, rows: number, cols: number];

function addLayer(graph: Graph, layer: LayerInfo, x: string, inputShape: Shape, source: WeightSource): string {
  const [c, m, n] = extentOf(inputShape);
  const [k, p, q] = extentOf(layer.shape);
  const weight = (role: string, ...shape: number[]) => source.get(`${layer.name}.${role}`, shape);
  let u = x;
  if (layer.shape.length === 1) {
    const transposed = graph.node("Transpose", [weight("weight", q, c * m * n)], {
      perm: source.byRow ? [0, 2, 1] : [1, 0],
    });
    u = graph.reshape(graph.node("MatMul", [graph.reshape(x, [1, c * m * n]), transposed]), [1, 1, q]);
  } else {
    if (c > 1) u = graph.reshape(graph.node("MatMul", [weight("mix", k, c), graph.reshape(x, [c, m * n])]), [k, m, n]);
    const left = (value: string) => graph.node("MatMul", [weight("a", k, p, m), value]);
    // Runtimes fold the batch into one large product when the right-hand matrix has only two axes.
    const right = (value: string) =>
      graph.node("MatMul", [value, k === 1 && !source.byRow ? weight("b", n, q) : weight("b", k, n, q)]);
    u = layer.aFirst ? right(left(u)) : left(right(u));
  }
  if (layer.bias) u = graph.node("Add", [u, weight("bias", k, p, q)]);
  const y = graph.node(operators[layer.activation], [u]);
  return layer.residual ? graph.node("Add", [y, x]) : y;
}

export function outputShapeOf(net: MatrixNet): Shape {
  const { output } = net.config;
  return "classes" in output ? [output.classes] : output.shape;
}

/** Adds a network, scaling included, from raw `input` to outputs or probabilities. Inside, values are [batch, channels, rows, cols]. */
export function addNetwork(graph: Graph, net: MatrixNet, input: string, source: WeightSource): string {
  const { config } = net;
  const scaling = net.getWeights();
  let x = graph.reshape(scaleInputs(graph, scaling, input), extentOf(config.input));
  let shape = config.input;
  for (const layer of net.layers) {
    x = addLayer(graph, layer, x, shape, source);
    shape = layer.shape;
  }
  const output = outputShapeOf(net);
  if (config.head === "cells") {
    const [channels, rows, cols] = extentOf(shape);
    const lines = channels * rows;
    const cells = Array.from(
      { length: sizeOf(output) },
      (_, i) => (i % lines) * cols + (((i % lines) + Math.floor(i / lines)) % cols),
    );
    x = graph.node("Gather", [graph.reshape(x, [lines * cols]), graph.integers(cells)], { axis: 1 });
  }
  x = graph.reshape(x, output);
  return "classes" in config.output ? graph.node("Softmax", [x], { axis: 1 }) : unscaleOutputs(graph, scaling, x);
}
