import { rootFloor } from "../export/classifier.js";
import type { MatrixNet } from "../network/matrix-net.js";
import type { Operation, OperationFields, Window } from "../network/operations.js";
import type { Activation, Weights } from "../network/types.js";
import { sizeOf } from "../tensor.js";
import { convolve, multiply, pool, shareAbove, softmax } from "./helpers.js";
import { scaleInputs, unscaleOutputs } from "./scaling.js";
import { float, type Source } from "./source.js";

interface Context {
  source: Source;
  scaling: Weights;
  /** The expression for a pointer to one of the network's arrays. */
  pointerTo(name: string): string;
}

const activations: Record<Activation, (x: string) => string> = {
  identity: (x) => x,
  relu: (x) => `${x} < 0.0f ? 0.0f : ${x}`,
  leakyRelu: (x) => `${x} < 0.0f ? 0.01f * ${x} : ${x}`,
  tanh: (x) => `tanhf(${x})`,
  sigmoid: (x) => `1.0f / (1.0f + expf(-${x}))`,
};

/** Values pass back and forth between two arrays. */
const otherThan = (x: string, size: number, { source }: Context) => source.array(x === "a" ? "b" : "a", size);

function modeProduct({ axis, weights, input, output }: Operation<"modeProduct">, x: string, context: Context): string {
  const { source } = context;
  const [c, m, n] = input;
  const [k, p, q] = output;
  const y = otherThan(x, sizeOf(output), context);
  const matrix = context.pointerTo(weights);
  if (axis === "channels" || axis === "all") {
    const sizes = axis === "all" ? [q, n, 1] : [k, c, m * n];
    source.body.push(`${source.call(multiply, y, matrix, x, ...sizes)};`);
    return y;
  }
  // Each channel of the output has its own matrix. One channel of the input serves them all.
  const ofChannel = (start: string, size: number, channels = k) => (channels > 1 ? `${start} + i * ${size}` : start);
  const from = ofChannel(x, m * n, c);
  const operands =
    axis === "rows" ? [ofChannel(matrix, p * m), from, p, m, n] : [from, ofChannel(matrix, n * q), p, n, q];
  const call = source.call(multiply, ofChannel(y, p * q), ...operands);
  if (k > 1) source.forEach(k, call);
  else source.body.push(`${call};`);
  return y;
}

/** As the helpers take it. */
function tableOf({ channels, rows, cols }: Window, { source }: Context): string {
  const numbers = [rows, cols].flatMap(({ from, to, size, stride, dilation, before }) => [
    from,
    to,
    size,
    stride,
    dilation,
    before,
  ]);
  return source.table(`window${source.body.length}`, [channels, ...numbers], "int");
}

/** Each adds one operation's statements, and returns the array that holds its result. */
const writers: {
  [Kind in keyof OperationFields]: (operation: Operation<Kind>, x: string, context: Context) => string;
} = {
  scaleInputs({ output }, x, context) {
    context.source.section("Scale the inputs.");
    const y = scaleInputs(context.source, context.scaling, x, otherThan(x, sizeOf(output), context), sizeOf(output));
    context.source.section("Run the network.");
    return y;
  },
  modeProduct,
  unfold: (_, x) => x,
  windowProduct({ window, channels, weights, output }, x, context) {
    const y = otherThan(x, sizeOf(output), context);
    const call = context.source.call(convolve, y, x, context.pointerTo(weights), channels, tableOf(window, context));
    context.source.body.push(`${call};`);
    return y;
  },
  pool({ window, pooling, output }, x, context) {
    const y = otherThan(x, sizeOf(output), context);
    context.source.body.push(
      `${context.source.call(pool, y, x, Number(pooling === "max"), tableOf(window, context))};`,
    );
    return y;
  },
  shareAbove({ thresholds, input, output }, x, context) {
    const y = otherThan(x, sizeOf(output), context);
    const call = context.source.call(
      shareAbove,
      `${x} + i / ${output[2]} * ${input[2]}`,
      input[2],
      `${context.pointerTo(thresholds)}[i]`,
    );
    context.source.forEach(sizeOf(output), `${y}[i] = ${call}`);
    return y;
  },
  root({ output }, x, { source }) {
    source.forEach(sizeOf(output), `${x}[i] = sqrtf(fabsf(${x}[i]) + ${float(rootFloor)})`);
    return x;
  },
  biasActivation({ activation, bias, sharing, output }, x, { source, pointerTo }) {
    const own = sharing > 1 ? `i / ${sharing}` : "i";
    if (bias) source.forEach(sizeOf(output), `${x}[i] += ${pointerTo(bias).replace(/.* .*/, "($&)")}[${own}]`);
    if (activation !== "identity") source.forEach(sizeOf(output), `${x}[i] = ${activations[activation](`${x}[i]`)}`);
    return x;
  },
  dropout: (_, x) => x,
  beginResidual({ output }, x, { source }) {
    source.forEach(sizeOf(output), `${source.array("skipped", sizeOf(output))}[i] = ${x}[i]`);
    return x;
  },
  endResidual({ output }, x, { source }) {
    source.forEach(sizeOf(output), `${x}[i] += skipped[i]`);
    return x;
  },
  flatten: (_, x) => x,
  cells({ indices }, x, context) {
    const y = otherThan(x, indices.length, context);
    context.source.forEach(indices.length, `${y}[i] = ${x}[${context.source.table("cells", indices, "int")}[i]]`);
    return y;
  },
  softmax({ output }, x, { source }) {
    source.section("Turn the scores into probabilities.");
    source.body.push(`${source.call(softmax, "outputs", x, sizeOf(output))};`);
    return "outputs";
  },
  unscaleOutputs({ output }, x, { source, scaling }) {
    source.section("Take the outputs back to their units.");
    unscaleOutputs(source, scaling, x, sizeOf(output));
    return "outputs";
  },
};

function write<Kind extends keyof OperationFields>(operation: Operation<Kind>, x: string, context: Context): string {
  return writers[operation.kind](operation, x, context);
}

/** Returns the array that holds their result. */
export function addOperations(
  source: Source,
  operations: Operation[],
  input: string,
  pointerTo: Context["pointerTo"],
  scaling: Weights = {},
): string {
  return operations.reduce((x, operation) => write(operation, x, { source, scaling, pointerTo }), input);
}

/** Adds a network, from the raw values in `input` to `outputs`. Without `pointerTo`, it has its own weights. */
export function addNetwork(source: Source, net: MatrixNet, input: string, pointerTo?: Context["pointerTo"]): void {
  const weights = net.getWeights();
  addOperations(
    source,
    net.operations,
    input,
    pointerTo ?? ((name) => source.table(name, weights[name]?.data ?? [])),
    weights,
  );
}
