import type { ColumnNames, Tensor, VaryingData, VaryingModel } from "modenet";
import { combinations, evenly } from "../shared/numbers.js";
import { type Span, valueAt } from "./span.js";

export interface Curve {
  x: number[];
  y: number[];
}

/** What a visitor asks of a model. */
export interface Probe {
  /** A value for each parameter, and then for each input. */
  at: number[];
  /** The input that runs along the x axis, whose value in `at` only marks a point of the curve. */
  across: number;
  output: number;
}

/** The answer to a probe. */
export interface Response {
  x: { label: string; log?: boolean };
  y: { label: string };
  model: Curve;
  interval?: Curve & { upper: number[] };
  /** The model's value at the probe itself, and its interval. */
  point?: Record<"x" | "value" | "low" | "high", number>;
  /** The true system, or the measurements nearest to the probe. */
  dots: Curve;
  outliers?: Curve;
  /** Whether all those were measured at the probe, so that the model should pass through them. */
  areDotsHere: boolean;
  /** The `at` of the nearest measurement, if none was made at the probe. */
  nearest?: number[];
  /** The relative error there, if the truth is known. */
  error?: number;
}

/** A positive value at each place of the first two parameters, from the top left. */
export interface ErrorMap {
  values: Tensor<Float64Array>;
  /** The values at the ends of the colour scale. */
  range: [number, number];
  /** The value at each measured point. */
  atPoints?: number[];
}

/** Errors as shares of the outputs' spread. */
export interface Errors {
  heldOut: number;
  training: number;
}

/** How to look at a fitted model, and at any reduction of it. */
export interface Examination {
  /** The distinct measured values of the first two parameters. */
  measuredAt: number[][];
  /** The `at` of the first probe. */
  start: number[];
  /** Sentences on the data and the fit. */
  notes: string[];
  errors(model: VaryingModel): Errors;
  map(model: VaryingModel, probe: Probe): ErrorMap;
  respond(model: VaryingModel, probe: Probe): Response;
}

/** A system to model: a simulated one, whose truth is known everywhere, or a visitor's measurements. */
export interface Study {
  names: Required<ColumnNames>;
  data: VaryingData;
  measuredNumbers: number;
  /** `spans` are those of the parameters, and then of the inputs. */
  examine(fitted: VaryingModel, spans: Span[]): Examination;
}

/** The places of a map of the first one or two of `parameters`, with so many along each. */
export function mapPlaces(parameters: Span[], counts: number[]): { shape: number[]; places: number[][] } {
  const [across = [], up] = parameters
    .slice(0, 2)
    .map((span, axis) => evenly(0, 1, counts[axis] as number).map((share) => valueAt(span, share)));
  const places = combinations(up ? [up.reverse(), across] : [across]).map((place) => place.reverse());
  return { shape: [up?.length ?? 1, across.length], places };
}
