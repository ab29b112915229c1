import type { Raw } from "../runtime/core.js";
import { sizeOf, type Tensor } from "../tensor.js";
import type { Dynamics } from "./dynamic-types.js";
import { invert, toTransforms } from "./transforms.js";
import type { ColumnNames, ColumnRange, VaryingDescription } from "./types.js";

/** What a dynamic model knows of its state. See cpp/modenet/dynamic/dynamic_model.h. */
interface Prior extends Record<"landmarks" | "spread" | "limits", Tensor<Float64Array>> {
  noise: Float64Array;
}

/** A model as the core describes it. See bindings/embind/varying_columns.h. */
export interface RawDescription extends Pick<VaryingDescription, "local" | "layers"> {
  dynamics?: Omit<Dynamics, "start" | "moves" | "limits"> | undefined;
  state?: { start: Float64Array; moves: Dynamics["moves"]; prior?: Prior };
  columns: Pick<VaryingDescription, keyof ColumnNames> & { transforms: Float64Array; ranges: Float64Array };
}

export const numbersOfTransform = 2;
export const numbersOfRange = 4;

function dynamicsOf({ dynamics, state }: Pick<RawDescription, "dynamics" | "state">): { dynamics?: Dynamics } {
  if (!dynamics || !state) return {};
  const lags = [dynamics.inputLags].flat();
  const limits = [...(state.prior?.limits.data ?? [])];
  const held = dynamics.members * (dynamics.outputs * dynamics.outputLags + dynamics.hiddenStates);
  const firstHigh = state.start.length;
  return {
    dynamics: {
      ...dynamics,
      inputLags: new Set(lags).size > 1 ? lags : (lags[0] ?? 0),
      start: [...state.start],
      moves: state.moves,
      ...(state.prior && { limits: { low: limits.slice(0, held), high: limits.slice(firstHigh, firstHigh + held) } }),
    },
  };
}

export function describe(raw: Raw.VaryingModel): VaryingDescription {
  const whole: RawDescription = raw.describe();
  const { columns, dynamics, state, ...rest } = whole;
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
    ...dynamicsOf(whole),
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
