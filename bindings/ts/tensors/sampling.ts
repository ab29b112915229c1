import { OutOfMemoryError, ShapeError, ValueError } from "../errors.js";
import { isList, refuse } from "../options.js";
import { formatShape, type NumberArray, sameShape, sizeOf, type Tensor, type TensorLike, toTensor } from "../tensor.js";

export type Sampled = (p: number[]) => TensorLike;
export type Points = number | readonly (number | ArrayLike<number>)[];

const maxPointsPerAxis = 1024;
const maxSamples = 2 ** 27;
const checkPoints = 4096;

function evenPoints(range: unknown, count: unknown, axis: number): Float64Array {
  const [low, high] = isList(range) && range.length === 2 ? Array.from(range as number[]) : [];
  if (!(Number.isFinite(low) && Number.isFinite(high)) || low === undefined || high === undefined || low >= high) {
    refuse(`ranges[${axis}]`, range, "[low, high], finite and rising");
  }
  if (typeof count !== "number" || !Number.isInteger(count) || count < 2 || count > maxPointsPerAxis) {
    refuse(`points[${axis}]`, count, `a whole number from 2 to ${maxPointsPerAxis}, or the points themselves`);
  }
  return Float64Array.from({ length: count }, (_, i) =>
    i === count - 1 ? high : low + ((high - low) * i) / (count - 1),
  );
}

/** By default the grid has about 50,000 points, and 5 to 101 along each axis. */
function gridOf(ranges: readonly ArrayLike<number>[] | undefined, points: Points | undefined): Float64Array[] {
  const axes = ranges ?? points;
  if (!Array.isArray(axes) || axes.length === 0) refuse("ranges", ranges, "one [low, high] for each parameter");
  if (Array.isArray(points) && points.length !== axes.length)
    refuse("points", points, `one entry for each of the ${axes.length} ranges`);
  const usual = Math.max(5, Math.min(101, Math.floor(50_000 ** (1 / axes.length))));
  return axes.map((_, axis) => {
    const given = Array.isArray(points) ? points[axis] : (points ?? usual);
    const range = ranges?.[axis];
    if (!isList(given)) return evenPoints(range, given, axis);
    const knots = new Float64Array(toTensor(given, `points[${axis}]`).data);
    if (range && (range[0] !== knots[0] || range[1] !== knots.at(-1))) {
      throw new ValueError(
        `points[${axis}] runs from ${knots[0]} to ${knots.at(-1)}, but ranges[${axis}] is [${Array.from(range).join(", ")}].`,
      );
    }
    return knots;
  });
}

/** The point of a grid at a row-major offset. */
function pointAt(grid: Float64Array[], offset: number): number[] {
  const point = new Array<number>(grid.length);
  for (let axis = grid.length - 1, rest = offset; axis >= 0; axis--) {
    const knots = grid[axis] as Float64Array;
    point[axis] = knots[rest % knots.length] as number;
    rest = Math.floor(rest / knots.length);
  }
  return point;
}

/** f at so many points, as [count, ...the shape of its value]. */
function sample(f: Sampled, count: number, pointOf: (index: number) => number[]): Tensor<Float64Array> {
  let shape: number[] = [];
  let values = new Float64Array(0);
  for (let index = 0; index < count; index++) {
    const result = f(pointOf(index));
    if (index > 0 && shape.length === 0 && Number.isFinite(result)) {
      values[index] = result as number;
      continue;
    }
    const value = toTensor(result, "f(p)");
    if (index === 0) {
      shape = [...value.shape];
      if (count * value.data.length > maxSamples)
        throw new OutOfMemoryError("The samples need more than the limit of 1024 MB. Use fewer points.");
      values = new Float64Array(count * value.data.length);
    } else if (!sameShape(value.shape, shape)) {
      throw new ShapeError(
        `f(${formatShape(pointOf(index))}) has shape ${formatShape(value.shape)}, but the first value had ${formatShape(shape)}.`,
      );
    }
    const fault = value.data.find((number) => !Number.isFinite(number));
    if (fault !== undefined)
      throw new ValueError(`f(${formatShape(pointOf(index))}) gave ${fault}, but every value must be finite.`);
    values.set(value.data, index * value.data.length);
  }
  return { shape: [count, ...shape], data: values };
}

const pointCount = (grid: Float64Array[]) => sizeOf(grid.map((knots) => knots.length));

/** The cells' centres, where interpolation is worst; of many, a spread that has the first and last cells. */
function pointsOffGrid(grid: Float64Array[]): number[][] {
  const centres = grid.map((knots) =>
    knots.length > 1 ? knots.slice(1).map((knot, i) => (knot + (knots[i] as number)) / 2) : knots,
  );
  const cells = sizeOf(centres.map((axis) => axis.length));
  // Steps of the golden ratio never fall in with the grid's own period.
  const offset = (i: number) =>
    cells <= checkPoints ? i : i === 1 ? cells - 1 : Math.floor(((i * 0.6180339887498949) % 1) * cells);
  return Array.from({ length: Math.min(cells, checkPoints) }, (_, i) => pointAt(centres, offset(i)));
}

/** Where a transformation's values come from. */
interface Source {
  grid: Float64Array[];
  /** [the grid's points, ...the shape of a value] */
  samples(): Tensor;
  /** Where the result is compared with the source. */
  checks(): { points: TensorLike; exact: NumberArray };
}

interface GridOptions {
  ranges?: readonly ArrayLike<number>[];
  points?: Points;
}

export function functionSource(f: Sampled, options: GridOptions): Source {
  const grid = gridOf(options?.ranges, options?.points);
  return {
    grid,
    samples: () => sample(f, pointCount(grid), (index) => pointAt(grid, index)),
    checks() {
      const points = pointsOffGrid(grid);
      return { points, exact: sample(f, points.length, (index) => [...(points[index] as number[])]).data };
    },
  };
}

/** Without `points`, the array's own sizes are spread evenly over the ranges. */
export function arraySource({ shape, data }: Tensor, options: GridOptions): Source {
  const { ranges, points = Array.isArray(ranges) ? shape.slice(0, ranges.length) : undefined } = options ?? {};
  const grid = gridOf(ranges, points);
  const sizes = grid.map((knots) => knots.length);
  if (!sameShape(shape.slice(0, sizes.length), sizes))
    throw new ShapeError(
      `f has shape ${formatShape(shape)}, but on this grid it must be ${formatShape([...sizes, "..."])}.`,
    );
  const count = pointCount(grid);
  const fault = data.findIndex((value) => !Number.isFinite(value));
  if (fault >= 0) {
    throw new ValueError(
      `f is ${data[fault]} at ${formatShape(pointAt(grid, Math.floor(fault / (data.length / count))))}, but every value must be finite. ` +
        "Fill holes first, as with hosvd and a mask.",
    );
  }
  return {
    grid,
    samples: () => ({ shape: [count, ...shape.slice(sizes.length)], data }),
    checks() {
      const all = new Float64Array(count * grid.length);
      for (let index = 0; index < count; index++) all.set(pointAt(grid, index), index * grid.length);
      return { points: { shape: [count, grid.length], data: all }, exact: data };
    },
  };
}
