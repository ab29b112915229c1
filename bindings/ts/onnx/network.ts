import { rootFloor } from "../export/classifier.js";
import { outputShapeOf } from "../export/model.js";
import type { MatrixNet } from "../network/matrix-net.js";
import type { Operation, OperationFields, Slide, Window } from "../network/operations.js";
import type { Activation, Weights } from "../network/types.js";
import { sizeOf } from "../tensor.js";
import { float32, type Graph } from "./graph.js";
import { scaleInputs, unscaleOutputs } from "./scaling.js";

export interface WeightSource {
  /** Whether each row of the batch has its own weights, with that axis in front. */
  byRow: boolean;
  get(name: string, shape: number[]): string;
}

interface Context {
  graph: Graph;
  source: WeightSource;
  scaling: Weights;
  /** What a residual connection has set aside. */
  skipped: string;
}

// LeakyRelu's default slope is modenet's, 0.01.
const operators: Record<Activation, string> = {
  identity: "Identity",
  relu: "Relu",
  leakyRelu: "LeakyRelu",
  tanh: "Tanh",
  sigmoid: "Sigmoid",
};

function modeProduct({ axis, weights, input, output }: Operation<"modeProduct">, x: string, context: Context): string {
  const { graph, source } = context;
  const [c, m, n] = input;
  const [k, p, q] = output;
  const matrix = (...shape: number[]) => source.get(weights, shape);
  switch (axis) {
    case "channels":
      return graph.reshape(graph.node("MatMul", [matrix(k, c), graph.reshape(x, [c, m * n])]), output);
    case "rows":
      return graph.node("MatMul", [matrix(k, p, m), x]);
    case "cols":
      // Runtimes fold the batch into one large product when the right-hand matrix has only two axes.
      return graph.node("MatMul", [x, k === 1 && !source.byRow ? matrix(n, q) : matrix(k, n, q)]);
    case "all":
      return graph.node("MatMul", [
        x,
        source.byRow
          ? graph.node("Transpose", [matrix(1, q, n)], { perm: [0, 1, 3, 2] })
          : graph.node("Transpose", [matrix(q, n)], { perm: [1, 0] }),
      ]);
  }
}

const paddingAfter = ({ from, to, size, stride, dilation, before }: Slide) =>
  Math.max((to - 1) * stride + (size - 1) * dilation + 1 - from - before, 0);

/** A node that slides a window over `x`. */
function slide(graph: Graph, type: string, { channels, rows, cols }: Window, x: string, ...weights: string[]): string {
  return graph.node(type, [graph.reshape(x, [channels, rows.from, cols.from]), ...weights], {
    kernel_shape: [rows.size, cols.size],
    strides: [rows.stride, cols.stride],
    pads: [rows.before, cols.before, paddingAfter(rows), paddingAfter(cols)],
    ...(type === "Conv" && { dilations: [rows.dilation, cols.dilation] }),
  });
}

function windowProduct({ window, channels, weights, output }: Operation<"windowProduct">, x: string, context: Context) {
  const { graph, source } = context;
  const stored = source.get(weights, [channels, window.rows.size, window.channels, window.cols.size]);
  return graph.reshape(
    slide(graph, "Conv", window, x, graph.node("Transpose", [stored], { perm: [0, 2, 1, 3] })),
    output,
  );
}

function biasActivation(
  { activation, bias, sharing, output }: Operation<"biasActivation">,
  x: string,
  context: Context,
) {
  const { graph, source } = context;
  const [channels, rows, cols] = output;
  const shape = [channels, sharing > cols ? 1 : rows, sharing > 1 ? 1 : cols];
  return graph.node(operators[activation], [bias ? graph.node("Add", [x, source.get(bias, shape)]) : x]);
}

/** Each adds one operation to the graph. Between them, values are [batch, channels, rows, cols]. */
const writers: {
  [Kind in keyof OperationFields]: (operation: Operation<Kind>, x: string, context: Context) => string;
} = {
  scaleInputs: ({ output }, x, { graph, scaling }) => graph.reshape(scaleInputs(graph, scaling, x), output),
  modeProduct,
  unfold: (_, x) => x,
  windowProduct,
  pool: ({ window, pooling, output }, x, { graph }) =>
    graph.reshape(slide(graph, pooling === "max" ? "MaxPool" : "AveragePool", window, x), output),
  shareAbove({ thresholds, input, output }, x, { graph, source }) {
    const [lines, levels] = [input[0] * input[1], output[2]];
    const above = graph.node("Greater", [
      graph.reshape(x, [lines, 1, input[2]]),
      source.get(thresholds, [lines, levels, 1]),
    ]);
    return graph.reshape(
      graph.node("ReduceMean", [graph.node("Cast", [above], { to: float32 })], { axes: [3] }),
      output,
    );
  },
  root: (_, x, { graph }) =>
    graph.node("Sqrt", [graph.node("Add", [graph.node("Abs", [x]), graph.floats([], [rootFloor])])]),
  biasActivation,
  dropout: (_, x) => x,
  beginResidual(_, x, context) {
    context.skipped = x;
    return x;
  },
  endResidual: (_, x, { graph, skipped }) => graph.node("Add", [x, skipped]),
  flatten: ({ output }, x, { graph }) => graph.reshape(x, output),
  cells: ({ input, indices }, x, { graph }) =>
    graph.node("Gather", [graph.reshape(x, [1, 1, sizeOf(input)]), graph.integers(indices)], { axis: 3 }),
  softmax: (_, x, { graph }) => graph.node("Softmax", [x], { axis: 3 }),
  unscaleOutputs: (_, x, { graph, scaling }) => unscaleOutputs(graph, scaling, x),
};

function write<Kind extends keyof OperationFields>(operation: Operation<Kind>, x: string, context: Context): string {
  return writers[operation.kind](operation, x, context);
}

export function addOperations(
  graph: Graph,
  operations: Operation[],
  input: string,
  source: WeightSource,
  scaling: Weights = {},
): string {
  const context = { graph, source, scaling, skipped: "" };
  return operations.reduce((x, operation) => write(operation, x, context), input);
}

/** Adds a network, from raw `input` to outputs or probabilities. */
export function addNetwork(graph: Graph, net: MatrixNet, input: string, source: WeightSource): string {
  return graph.reshape(addOperations(graph, net.operations, input, source, net.getWeights()), outputShapeOf(net));
}
