import type { MatrixNet } from "../network/matrix-net.js";
import type { Shape } from "../network/types.js";
import { kindOf, refuse } from "../options.js";
import type { Tensor } from "../tensor.js";
import { invert } from "../varying/transforms.js";
import type { Transform, VaryingDescription } from "../varying/types.js";
import type { VaryingModel } from "../varying/varying-model.js";
import { requireResolved } from "./scaling.js";

/** The intervals between one parameter's knots, in transformed units. A single knot makes one of width 1. */
export interface Intervals {
  starts: Float64Array;
  widths: Float64Array;
}

export interface VaryingLayer {
  /** [...ranks, weights] */
  core: Tensor<Float64Array>;
  /** For each parameter, the coefficients of 1, t, t² and t³ of its weighting functions, each [intervals, rank]. */
  cubics: Tensor<Float64Array>[][];
  /** The arrays that its weights make up, in their order. */
  arrays: { name: string; start: number; end: number }[];
}

/** All that an exporter needs of a varying model, besides its local network. */
export interface VaryingParts extends Omit<VaryingDescription, "layers"> {
  intervals: Intervals[];
  layers: VaryingLayer[];
}

// From a cubic's values at t = 0, 1/3, 2/3 and 1 to its coefficients of 1, t, t² and t³.
const toPowers = [
  [1, 0, 0, 0],
  [-5.5, 9, -4.5, 1],
  [9, -22.5, 18, -4.5],
  [-4.5, 13.5, -13.5, 4.5],
];

function cubicsOf(model: VaryingModel, layer: number, axis: number, knots: Float64Array, transform: Transform) {
  const starts = knots.slice(0, Math.max(knots.length - 1, 1));
  const samples = [0, 1, 2, 3].map((third) =>
    model.weightingFunctions(
      layer,
      axis,
      starts.map((start, i) => invert(transform, start + (((knots[i + 1] ?? start) - start) * third) / 3)),
    ),
  );
  const { shape, data } = samples[0] as Tensor<Float64Array>;
  return toPowers.map((shares) => ({
    shape,
    data: data.map((_, i) =>
      shares.reduce((sum, share, third) => sum + share * (samples[third]?.data[i] as number), 0),
    ),
  }));
}

function partsOf(model: VaryingModel, local: MatrixNet): VaryingParts {
  const description = model.describe();
  for (const [axis, { low, high }] of description.ranges.parameters.entries()) {
    if (low < high) requireResolved(`Parameter ${axis}`, (low + high) / 2, (high - low) / 2);
  }
  const intervals = (description.layers[0]?.grid ?? []).map((knots) => {
    const starts = knots.slice(0, Math.max(knots.length - 1, 1));
    return { starts, widths: starts.map((start, i) => (knots[i + 1] ?? start + 1) - start) };
  });
  const weights = Object.entries(local.getWeights());
  const layers = description.layers.map(({ core, grid }, layer) => {
    let end = 0;
    const arrays = weights
      .filter(([name]) => name.startsWith(`${local.layers[layer]?.name}.`))
      .map(([name, { data }]) => {
        end += data.length;
        return { name, start: end - data.length, end };
      });
    const cubics = grid.map((knots, axis) =>
      cubicsOf(model, layer, axis, knots, description.transforms.parameters[axis] as Transform),
    );
    return { core, cubics, arrays };
  });
  return { ...description, intervals, layers };
}

/** Calls `write` with a network: the model itself, or a varying model's local one and its other parts. */
export function exporting<Result>(model: unknown, write: (net: MatrixNet, varying?: VaryingParts) => Result): Result {
  if (kindOf(model) === "MatrixNet") return write(model as MatrixNet);
  if (kindOf(model) !== "VaryingModel") refuse("model", model, "a MatrixNet, a VaryingModel or a Classifier");
  const varying = model as VaryingModel;
  const local = varying.at(varying.grid.map((knots) => knots[0] as number));
  try {
    return write(local, partsOf(varying, local));
  } finally {
    local.dispose();
  }
}

export function outputShapeOf(net: MatrixNet): Shape {
  const { output } = net.config;
  return "classes" in output ? [output.classes] : output.shape;
}
