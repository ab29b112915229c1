import { ValueError } from "../errors.js";
import { fill, type ModelFile, requireHolds } from "../files/model-file.js";
import { blankNet, rawOf } from "../network/matrix-net.js";
import { isOptionalPart, isScaling, scalings } from "../network/scaling.js";
import type { Weights } from "../network/types.js";
import { core, created, type Raw } from "../runtime/core.js";
import type { FloatTensor } from "../runtime/named-arrays.js";
import { numbersOfRange, numbersOfTransform, type RawDescription } from "./description.js";
import type { Findings } from "./report.js";
import type { ColumnNames, VaryingDescription } from "./types.js";

export interface SavedConfig
  extends Pick<VaryingDescription, "local" | keyof ColumnNames>,
    Pick<RawDescription, "dynamics"> {
  report?: Findings | undefined;
}

interface Uncertainty {
  frame: FloatTensor;
  terms: FloatTensor;
  maps: { landmarks: FloatTensor; hyperparameters: FloatTensor["data"] }[];
}

const inRows = (data: Float64Array, width: number) => ({ shape: [data.length / width, width], data });
const asVector = (data: FloatTensor["data"]) => ({ shape: [data.length], data });

/** `weights` are those of the local network at any point, for their scaling. */
export function toFile(raw: Raw.VaryingModel, weights: Weights, report: Findings | undefined): ModelFile<SavedConfig> {
  const { layers, columns, state, ...config }: RawDescription = raw.describe();
  const tensors: Record<string, FloatTensor> = Object.fromEntries(
    Object.entries(weights).filter(([name]) => isScaling(name)),
  );
  for (const [index, { grid, functions, core }] of layers.entries()) {
    tensors[`layers.${index}.core`] = core;
    for (const [axis, knots] of grid.entries()) {
      tensors[`grid.${axis}`] = asVector(knots);
      tensors[`layers.${index}.functions.${axis}`] = functions[axis] as FloatTensor;
    }
  }
  const { transforms, ranges, ...names } = columns;
  const axes = layers[0]?.grid.length ?? 0;
  if (axes > 0) tensors["grid.transforms"] = inRows(transforms.slice(0, axes * numbersOfTransform), numbersOfTransform);
  if (ranges.length > axes * numbersOfRange)
    tensors.ranges = inRows(ranges.slice(axes * numbersOfRange), numbersOfRange);
  const uncertainty: Uncertainty | undefined = raw.uncertainty();
  if (uncertainty) {
    tensors["interval.frame"] = uncertainty.frame;
    tensors["interval.terms"] = uncertainty.terms;
    for (const [index, { landmarks, hyperparameters }] of uncertainty.maps.entries()) {
      tensors[`interval.landmarks.${index}`] = { ...landmarks, data: Float32Array.from(landmarks.data) };
      tensors[`interval.kernel.${index}`] = asVector(hyperparameters);
    }
  }
  if (state?.prior) {
    for (const [name, part] of Object.entries({ start: state.start, ...state.prior }))
      tensors[`state.${name}`] = "shape" in part ? part : asVector(part);
  }
  return { config: { ...config, ...names, report }, tensors };
}

function requireFindings(report: Findings | undefined): void {
  if (report === undefined) return;
  const { outliers, idleInputs = [], heldOutPoints, ...errors } = report ?? {};
  const lists = [outliers, idleInputs];
  if (
    !lists.every(Array.isArray) ||
    [...lists.flat(), ...Object.values(errors)].some((value) => typeof value !== "number")
  )
    throw new ValueError("its report holds something other than numbers.");
}

export function restore({ config, tensors }: ModelFile<SavedConfig>): [Raw.VaryingModel, Findings | undefined] {
  const get = (name: string) => {
    const tensor = tensors[name];
    if (!tensor) throw new ValueError(`it lacks "${name}".`);
    return tensor;
  };
  requireHolds(tensors, core().countParameters(config.local));
  requireFindings(config.report);
  const local = blankNet(config.local);
  try {
    const scaling = Object.fromEntries(Object.entries(tensors).filter(([name]) => isScaling(name)));
    fill(rawOf(local).weights(), scaling, (name) => !isScaling(name) || isOptionalPart(name));
    for (const name of scalings) rawOf(local).declareScaling(name === "target", "fixed");
    const axes = get("layers.0.core")
      .shape.slice(0, -1)
      .map((_, axis) => axis);
    const layers = local.layers.map((_, index) => ({
      grid: axes.map((axis) => get(`grid.${axis}`).data),
      functions: axes.map((axis) => get(`layers.${index}.functions.${axis}`)),
      core: get(`layers.${index}.core`),
    }));
    const { names, inputNames, outputNames } = config;
    const [transforms, ranges] = ["grid.transforms", "ranges"].map((name) => tensors[name]?.data ?? []);
    const uncertainty: Uncertainty | undefined = tensors["interval.frame"] && {
      frame: get("interval.frame"),
      terms: get("interval.terms"),
      maps: Object.keys(tensors)
        .filter((name) => name.startsWith("interval.kernel."))
        .map((_, index) => ({
          landmarks: get(`interval.landmarks.${index}`),
          hyperparameters: get(`interval.kernel.${index}`).data,
        })),
    };
    const columns = { names, inputNames, outputNames, transforms, ranges };
    const prior = tensors["state.start"] && {
      start: get("state.start").data,
      landmarks: get("state.landmarks"),
      spread: get("state.spread"),
      limits: get("state.limits"),
      noise: get("state.noise").data,
    };
    return [
      created(core().assembleVaryingModel(rawOf(local), layers, columns, uncertainty, config.dynamics, prior)),
      config.report,
    ];
  } finally {
    local.dispose();
  }
}
