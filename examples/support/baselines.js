import { MatrixNet, tpTransform } from "modenet";

/** @typedef {{ parameters: number[][], inputs: number[][], outputs: number[][] }} Rows */

/** @param {number[]} knots @param {number[]} values @param {number} at */
function linear(knots, values, at) {
  const right = Math.max(
    1,
    knots.findIndex((knot, i) => knot >= at || i === knots.length - 1),
  );
  const [x0 = 0, x1 = 0, y0 = 0, y1 = 0] = [knots[right - 1], knots[right], values[right - 1], values[right]];
  return knots.length === 1 ? y0 : y0 + ((y1 - y0) * (Math.min(Math.max(at, x0), x1) - x0)) / (x1 - x0);
}

/** @type {Map<string, number[]>} */
const splineShares = new Map();

/** The not-a-knot spline through the values. @type {typeof linear} */
function cubic(knots, values, at) {
  const key = `${at} ${knots}`;
  let shares = splineShares.get(key);
  if (!shares) {
    const cardinal = tpTransform(([p]) => knots.map((knot) => Number(knot === p)), { points: [knots] });
    shares = [...cardinal.evaluate([at], { clamp: true }).data];
    splineShares.set(key, shares);
  }
  return shares.reduce((sum, share, i) => sum + share * (values[i] ?? 0), 0);
}

/**
 * A lookup table of the rows, interpolated along one column after another, so that it may have holes.
 * @param {Rows} rows
 * @param {"linear" | "cubic"} kind
 * @returns {(rows: Rows) => number[][]}
 */
export function lookupTable({ parameters, inputs, outputs }, kind) {
  /** @typedef {number[] | { knots: number[], branches: Tree[] }} Tree */
  /** @returns {Tree} */
  const grow = (/** @type {{ key: number[], value: number[] }[]} */ entries, depth = 0) => {
    const knots = [...new Set(entries.flatMap(({ key }) => key[depth] ?? []))].sort((a, b) => a - b);
    if (knots.length === 0) return entries[0]?.value ?? [];
    return {
      knots,
      branches: knots.map((knot) =>
        grow(
          entries.filter(({ key }) => key[depth] === knot),
          depth + 1,
        ),
      ),
    };
  };
  /** @returns {number[]} */
  const lookUp = (/** @type {Tree} */ tree, /** @type {number[]} */ [at = 0, ...rest]) => {
    if (Array.isArray(tree)) return tree;
    const exact = tree.branches[tree.knots.indexOf(at)];
    if (exact) return lookUp(exact, rest);
    const values = tree.branches.map((branch) => lookUp(branch, rest));
    return (values[0] ?? []).map((_, j) =>
      (kind === "linear" ? linear : cubic)(
        tree.knots,
        values.map((value) => value[j] ?? 0),
        at,
      ),
    );
  };
  const tree = grow(parameters.map((p, i) => ({ key: [...p, ...(inputs[i] ?? [])], value: outputs[i] ?? [] })));
  return (rows) => rows.parameters.map((p, i) => lookUp(tree, [...p, ...(rows.inputs[i] ?? [])]));
}

/** The width of two equal hidden layers that come to about `size` weights. @param {number} size @param {number} edges inputs and outputs */
export function unitsFor(size, edges) {
  return Math.round((Math.sqrt((edges + 2) ** 2 + 4 * size) - edges - 2) / 2);
}

/**
 * One MLP of about `size` weights that takes the parameters as further inputs.
 * @param {Rows} rows
 * @param {number} size
 * @param {number} seed
 * @returns {Promise<(rows: Rows) => number[][]>}
 */
export async function singleMlp(rows, size, seed) {
  const joined = (/** @type {Rows} */ { parameters, inputs }) => parameters.map((p, i) => [...p, ...(inputs[i] ?? [])]);
  const [inputs, outputs] = [joined(rows)[0]?.length ?? 1, rows.outputs[0]?.length ?? 1];
  const units = unitsFor(size, inputs + outputs);
  const net = new MatrixNet({
    input: [inputs],
    layers: [units, units],
    activation: "tanh",
    output: { shape: [outputs] },
    seed,
  });
  await net.fit(joined(rows), rows.outputs, { epochs: Math.ceil(2e6 / rows.outputs.length), batchSize: 32 });
  return (others) => toRows(net.predict(joined(others)));
}

/** @param {import("modenet").Tensor} tensor */
export function toRows({ shape: [count = 0, width = 1], data }) {
  return Array.from({ length: count }, (_, i) => [...data.subarray(i * width, (i + 1) * width)]);
}
