import type { Raw } from "../runtime/core.js";
import { sizeOf } from "../tensor.js";
import { invert, toTransforms } from "./transforms.js";
import type { ColumnNames, ColumnRange, VaryingDescription } from "./types.js";

/** A model as the core describes it. See bindings/embind/varying_columns.h. */
export interface RawDescription extends Pick<VaryingDescription, "local" | "layers" | "dynamics"> {
  columns: Pick<VaryingDescription, keyof ColumnNames> & { transforms: Float64Array; ranges: Float64Array };
}

export const numbersOfTransform = 2;
export const numbersOfRange = 4;

export function describe(raw: Raw.VaryingModel): VaryingDescription {
  const { columns, ...rest }: RawDescription = raw.describe();
  const axes = rest.layers[0]?.grid.length ?? 0;
  const firstOutput = axes + sizeOf(rest.local.input);
  const transforms = toTransforms(columns.transforms);
  const ranges = Array.from({ length: columns.ranges.length / numbersOfRange }, (_, i): ColumnRange => {
    const [low = 0, high = 0, least = 0, most = 0] = columns.ranges.subarray(i * numbersOfRange);
    return { low, high, least, most };
  });
  return {
    ...rest,
    ...columns,
    transforms: {
      parameters: transforms.slice(0, axes),
      inputs: transforms.slice(axes, firstOutput),
      outputs: transforms.slice(firstOutput),
    },
    ranges: { parameters: ranges.slice(0, axes), inputs: ranges.slice(axes) },
  };
}

// The way through a logarithm and back blurs the last digits of a measured value.
const digitsAfterTransform = 13;

/** Each parameter's knots, in raw units. */
export function rawGrid({ layers, transforms }: VaryingDescription): Float64Array[] {
  return transforms.parameters.map((transform, axis) =>
    Float64Array.from(layers[0]?.grid[axis] ?? [], (knot) =>
      transform === "none" ? knot : Number(invert(transform, knot).toPrecision(digitsAfterTransform)),
    ),
  );
}
