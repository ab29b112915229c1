import type { VaryingParts } from "../export/model.js";
import type { ColumnRange, Transform } from "../varying/types.js";
import { clamp, locate, multiply, weigh } from "./helpers.js";
import { transformed } from "./scaling.js";
import { float, type Source } from "./source.js";

/** Adds the statements that compute the weights. Returns the pointers to their arrays, by name. */
export function addWeights(
  source: Source,
  { intervals, layers, ranges, transforms }: VaryingParts,
): Map<string, string> {
  source.section("Find each parameter's interval of the grid, and its place there.");
  const t = source.array("t", intervals.length);
  for (const [axis, { starts, widths }] of intervals.entries()) {
    const { low, high } = ranges.parameters[axis] as ColumnRange;
    const clamped = source.call(clamp, `parameters[${axis}]`, float(low), float(high));
    const place = transformed(source, transforms.parameters[axis] as Transform, clamped);
    const tables = [source.table(`starts.${axis}`, starts), source.table(`widths.${axis}`, widths)];
    source.body.push(
      `const int interval${axis} = ${source.call(locate, place, ...tables, starts.length, `&${t}[${axis}]`)};`,
    );
  }

  const pointers = new Map<string, string>();
  for (const [layer, { core, cubics, arrays }] of layers.entries()) {
    source.section(`The weights of layer ${layer}: the terms of its core, each times its weighting functions.`);
    const size = core.shape.at(-1) as number;
    const terms = source.array("terms", core.data.length / size);
    source.body.push(`${terms}[0] = 1.0f;`);
    let count = 1;
    for (const [axis, powers] of cubics.entries()) {
      const rank = core.shape[axis] as number;
      const coefficients = Array.from(powers[0]?.data ?? []).flatMap((_, i) =>
        powers.map(({ data }) => data[i] as number),
      );
      const own = `${source.table(`cubics.${layer}.${axis}`, coefficients)} + ${powers.length * rank} * interval${axis}`;
      source.body.push(`${source.call(weigh, terms, count, own, rank, `${t}[${axis}]`)};`);
      count *= rank;
    }
    const weights = source.array(`weights${layer}`, size);
    source.body.push(
      `${source.call(multiply, weights, terms, source.table(`core.${layer}`, core.data), 1, count, size)};`,
    );
    for (const { name, start } of arrays) pointers.set(name, start > 0 ? `${weights} + ${start}` : weights);
  }
  return pointers;
}

/** Returns the array that holds the inputs, within what the model accepts. */
export function clampInputs(source: Source, { ranges: { inputs } }: VaryingParts): string {
  if (inputs.length === 0) return "inputs";
  source.section("Hold the inputs within their limits.");
  const ends = (["least", "most"] as const).map(
    (end) =>
      `${source.table(
        `input.${end}`,
        inputs.map((range) => range[end]),
      )}[i]`,
  );
  const held = source.array("held", inputs.length);
  source.forEach(inputs.length, `${held}[i] = ${source.call(clamp, "inputs[i]", ...ends)}`);
  return held;
}
