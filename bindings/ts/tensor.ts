import { ShapeError, ValueError } from "./errors.js";
import { describe, isList, refuse, requireAttached } from "./options.js";

export type NumberArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float32Array
  | Float64Array;

export type TypedArray = NumberArray | BigInt64Array | BigUint64Array;

/** Plain data in row-major order. */
export interface Tensor<Data extends TypedArray = NumberArray> {
  shape: number[];
  data: Data;
}

/** A tensor, a vector as a plain or typed array, or nested arrays of those. */
export type TensorLike =
  | number
  | TypedArray
  | { readonly shape: readonly number[]; readonly data: TypedArray | readonly number[] }
  | readonly TensorLike[];

const maxAxes = 32;
const maxValues = 2 ** 30;

export const largestFloat32 = 3.4028234e38;

export function sizeOf(shape: readonly number[]): number {
  let size = 1;
  // A loop by index: an iterator would take a twentieth of a small prediction's time.
  for (let i = 0; i < shape.length; i++) size *= shape[i] as number;
  return size;
}

export function formatShape(shape: readonly (number | string)[]): string {
  return `[${shape.join(", ")}]`;
}

export function sameShape(a: readonly number[], b: readonly number[]): boolean {
  return a.length === b.length && a.every((axis, i) => axis === b[i]);
}

/** Checks a user's array. Typed data is not copied; nested arrays become `Flat`. */
export function toTensor(
  value: unknown,
  name: string,
  Flat: Float32ArrayConstructor | Float64ArrayConstructor = Float64Array,
): Tensor {
  if (typeof value === "number") return { shape: [], data: Flat.of(value) };
  if (Array.isArray(value)) {
    if (typeof value[0] !== "number" || value.length > maxValues) return flatten(value, name, Flat);
    return { shape: [value.length], data: copyNumbers(value, new Flat(value.length), 0, name) };
  }
  if (isList(value)) {
    if (value.length === 0) requireAttached(name, (value as TypedArray).buffer);
    return { shape: [value.length], data: toNumbers(value as TypedArray) };
  }
  const { shape, data } = (value ?? {}) as { shape?: unknown; data?: unknown };
  if (!Array.isArray(shape) || !isList(data)) refuse(name, value, "an array or a tensor, { shape, data }");
  if (shape.length > maxAxes || !shape.every((axis) => Number.isInteger(axis) && axis >= 0)) {
    throw new ShapeError(
      `${name}.shape is ${formatShape(shape.slice(0, 8))}, but it must hold up to 32 whole numbers.`,
    );
  }
  if (data.length === 0 && ArrayBuffer.isView(data)) requireAttached(`${name}.data`, data.buffer);
  if (sizeOf(shape) !== data.length) {
    throw new ShapeError(
      `${name} has shape ${formatShape(shape)}, which takes ${sizeOf(shape)} values, but its data has ${data.length}.`,
    );
  }
  return {
    shape,
    data: Array.isArray(data)
      ? copyNumbers(data, new Flat(data.length), 0, `${name}.data`)
      : toNumbers(data as TypedArray),
  };
}

function toNumbers(data: TypedArray): NumberArray {
  return typeof data[0] === "bigint" ? Float64Array.from(data as BigInt64Array, Number) : (data as NumberArray);
}

function copyNumbers(from: unknown[], to: NumberArray, offset: number, name: string | (() => string)): NumberArray {
  let i = 0;
  // An engine compiles a loop for the array types that it has seen, and one that has seen both is a quarter slower.
  if (to instanceof Float32Array)
    for (; i < from.length && typeof from[i] === "number"; i++) to[offset + i] = from[i] as number;
  else for (; i < from.length && typeof from[i] === "number"; i++) to[offset + i] = from[i] as number;
  if (i === from.length) return to;
  const where = `${typeof name === "string" ? name : name()}[${i}]`;
  throw new (isList(from[i]) ? ShapeError : ValueError)(`${where} is ${describe(from[i])}, but it must be a number.`);
}

// On rows up to this long, the checks of each row would take longer than its numbers do.
const shortRow = 16;

/** Copies rows for as long as they are plain arrays of so many numbers. Returns how many. */
function copyRows(rows: ArrayLike<unknown>, width: number, to: NumberArray, offset: number): number {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (!Array.isArray(row) || row.length !== width) return i;
    for (let k = 0; k < width; k++) {
      if (typeof row[k] !== "number") return i;
      to[offset + i * width + k] = row[k];
    }
  }
  return rows.length;
}

function flatten(nested: unknown[], name: string, Flat: Float32ArrayConstructor | Float64ArrayConstructor): Tensor {
  const shape: number[] = [];
  let first: unknown = nested;
  for (; Array.isArray(first) && shape.length <= maxAxes; first = first[0]) shape.push(first.length);
  if (typeof first === "object" && first !== null && !Array.isArray(first)) {
    shape.push(...toTensor(first, name + "[0]".repeat(shape.length)).shape);
  }
  if (shape.length > maxAxes || sizeOf(shape) * Flat.BYTES_PER_ELEMENT > maxValues) {
    throw new ShapeError(`${name} has shape ${formatShape(shape)}, but the limits are 32 axes and 1024 MB.`);
  }

  const data = new Flat(sizeOf(shape));
  const path: number[] = [];
  const here = () => name + path.map((index) => `[${index}]`).join("");
  let offset = 0;
  const visit = (item: unknown, axis: number): void => {
    if (!isList(item) || item.length !== shape[axis] || (!Array.isArray(item) && axis < shape.length - 1)) {
      const part = typeof item === "object" && item !== null && !isList(item) ? toTensor(item, here()) : undefined;
      if (!part || !sameShape(part.shape, shape.slice(axis))) {
        const found = part ? `a tensor of shape ${formatShape(part.shape)}` : describe(item);
        throw new ShapeError(
          `${here()} is ${found}, but the first like it has shape ${formatShape(shape.slice(axis))}.`,
        );
      }
      data.set(part.data, offset);
      offset += part.data.length;
    } else if (axis < shape.length - 1) {
      const width = shape[axis + 1] as number;
      const copied = axis === shape.length - 2 && width <= shortRow ? copyRows(item, width, data, offset) : 0;
      offset += copied * width;
      for (let i = copied; i < item.length; i++) {
        path[axis] = i;
        visit(item[i], axis + 1);
      }
      path.length = axis;
    } else {
      if (Array.isArray(item)) copyNumbers(item, data, offset, here);
      else data.set(toNumbers(item as TypedArray), offset);
      offset += item.length;
    }
  };
  visit(nested, 0);
  return { shape, data };
}
