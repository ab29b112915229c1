import { type Batch, requireSameCount, toBatch } from "../batch.js";
import { ShapeError } from "../errors.js";
import { codeOf, exactType, typeToHold } from "../network/samples.js";
import type { Shape } from "../network/types.js";
import { checkNames, refuse } from "../options.js";
import type { Arena } from "../runtime/heap.js";
import { sizeOf, type Tensor, toTensor } from "../tensor.js";
import type { TimeRecord } from "./dynamic-types.js";
import type { VaryingData } from "./types.js";

/** Of one row. A classifier's output is one number. */
export interface RowShapes {
  axes: number;
  input: Shape;
  output: Shape;
}

export const owner = "this model";
const fieldsOfRecord = ["parameters", "inputs", "outputs"];
const fieldsOfRows = [...fieldsOfRecord, "weights"];

export function columns(value: unknown, shape: Shape, name: string): Batch {
  return toBatch(value, shape, name, owner, Float64Array);
}

/**
 * The same for values that go straight into the heap. One row in a plain array is passed as it is, since making a typed
 * array of it would take a fifth of a prediction's time.
 */
export function asked(value: unknown, shape: Shape, name: string): Batch {
  const isRow = Array.isArray(value) && shape.length === 1 && value.length === shape[0];
  let numbers = 0;
  while (isRow && typeof value[numbers] === "number") numbers++;
  return isRow && numbers === value.length
    ? { data: value as unknown as Float64Array, count: 1, single: true }
    : columns(value, shape, name);
}

export function onePoint(p: unknown, shape: Shape, call: string): Batch {
  const point = columns(p, shape, "p");
  if (point.count !== 1) throw new ShapeError(`p holds ${point.count} points, but ${call} takes one.`);
  return point;
}

/** The three arrays of some rows. Shapes that are not `known` are taken from the data. */
function readRows(data: VaryingData, known: Partial<RowShapes>, prefix = "") {
  checkNames(data, prefix ? fieldsOfRecord : fieldsOfRows, prefix.slice(0, -1) || "data");
  const read = (field: keyof TimeRecord, shape: Shape | undefined): [Batch, Shape] => {
    const tensor = toTensor(data[field], prefix + field);
    const row = shape ?? (tensor.shape.length > 1 ? tensor.shape.slice(1) : [1]);
    return [columns(tensor, row, prefix + field), row];
  };
  const [inputs, input] = read("inputs", known.input);
  const [outputs, output] = read("outputs", known.output);
  const [parameters, point] = read("parameters", known.axes === undefined ? undefined : [known.axes]);
  if (point.length > 1)
    throw new ShapeError(`${prefix}parameters has ${point.length + 1} axes, but it must be [n, P].`);
  requireSameCount(inputs, `${prefix}inputs`, outputs, `${prefix}outputs`);
  return { parameters, inputs, outputs, shapes: { axes: point[0] as number, input, output } };
}

/** The address of the rows' weights, or 0 if they have none. */
function placeWeights(arena: Arena, { weights }: VaryingData, inputs: Batch): number {
  if (weights === undefined) return 0;
  const each = columns(weights, [1], "weights");
  requireSameCount(each, "weights", inputs, "inputs");
  return arena.put("f64", each.data, "weights");
}

// Images come in their millions of values, and need no more than float32. Columns may have a large offset.
const mostInputsAsDoubles = 64;

export function placeRows(arena: Arena, data: VaryingData, known: Partial<RowShapes>) {
  const { parameters, inputs, outputs, shapes } = readRows(data, known);
  requireSameCount(parameters, "parameters", inputs, "inputs");
  const inputType = sizeOf(shapes.input) > mostInputsAsDoubles ? typeToHold(inputs) : exactType(inputs.data);
  return {
    ...shapes,
    count: inputs.count,
    parameters: arena.put("f64", parameters.data, "parameters"),
    inputs: arena.put(inputType, inputs.data, "inputs"),
    inputType: codeOf(inputType),
    outputs: arena.put("f64", outputs.data, "outputs"),
    weights: placeWeights(arena, data, inputs),
  };
}

type WholeRecord = Record<keyof TimeRecord, Tensor>;

/** What is left out has no columns. */
function completed(record: TimeRecord, prefix: string): WholeRecord {
  checkNames(record ?? null, fieldsOfRecord, prefix.slice(0, -1));
  const outputs = toTensor(record.outputs, `${prefix}outputs`);
  const { parameters = [], inputs = { shape: [outputs.shape[0] ?? 1, 0], data: [] } } = record;
  return {
    parameters: toTensor(parameters, `${prefix}parameters`),
    inputs: toTensor(inputs, `${prefix}inputs`),
    outputs,
  };
}

const mostParameters = 8;

/** A long vector with a value for each step is one parameter that moves. */
function axesOf({ parameters: { shape }, outputs }: WholeRecord): number {
  const last = shape.at(-1) ?? 1;
  return shape.length === 1 && last === outputs.shape[0] && last > mostParameters ? 1 : last;
}

/** Each record's arrays. The first sets the shapes that are not `known`. */
function readRecords(records: readonly TimeRecord[], known: Partial<RowShapes>) {
  if (!Array.isArray(records) || records.length === 0)
    refuse("records", records, "a list of { parameters, inputs, outputs }");
  let shapes = known;
  return records.map((record: TimeRecord, index) => {
    const prefix = `records[${index}].`;
    const whole = completed(record, prefix);
    const rows = readRows(whole, { axes: axesOf(whole), ...shapes }, prefix);
    shapes = rows.shapes;
    if (rows.shapes.input.length + rows.shapes.output.length > 2)
      throw new ShapeError(`${prefix}inputs and outputs must be [t, R] and [t, S].`);
    if (rows.parameters.count !== 1)
      requireSameCount(rows.parameters, `${prefix}parameters`, rows.inputs, `${prefix}inputs`);
    return rows;
  });
}

/** As doubles, with one point for all the rows or one for each. */
function placeSeries(arena: Arena, { parameters, inputs, outputs }: ReturnType<typeof readRows>): object {
  return {
    count: inputs.count,
    shared: parameters.count === 1,
    parameters: arena.put("f64", parameters.data, "parameters"),
    inputs: arena.put("f64", inputs.data, "inputs"),
    outputs: arena.put("f64", outputs.data, "outputs"),
  };
}

export function placeRecords(arena: Arena, records: readonly TimeRecord[], known: Partial<RowShapes>): object {
  const read = readRecords(records, known);
  return { ...read[0]?.shapes, records: read.map((record) => placeSeries(arena, record)) };
}

/** A static model's rows in the form of one record, which keeps their precision. */
export function placeAsRecord(arena: Arena, data: VaryingData, shapes: RowShapes): object {
  const rows = readRows(data, shapes);
  if (rows.parameters.count !== 1) requireSameCount(rows.parameters, "parameters", rows.inputs, "inputs");
  return { records: [placeSeries(arena, rows)], weights: placeWeights(arena, data, rows.inputs) };
}

/** For a job that reads its data again after it has yielded, when the caller may have changed or transferred it. */
export function copyOf<Data extends VaryingData | readonly TimeRecord[]>(data: Data, prefix = ""): Data {
  if (Array.isArray(data)) return data.map((record, i) => copyOf(record, `records[${i}].`)) as unknown as Data;
  checkNames(data, prefix ? fieldsOfRecord : fieldsOfRows, prefix.slice(0, -1) || "data");
  const copies = Object.entries(data).map(([field, value]) => {
    if (value === undefined) return [field, value];
    const tensor = toTensor(value, prefix + field);
    return [field, { shape: [...tensor.shape], data: tensor.data.slice() }];
  });
  return Object.fromEntries(copies);
}

/** Gives some rows a weight of 0. */
export function withoutRows(data: VaryingData, rows: readonly number[]): VaryingData {
  const [count = 1] = toTensor(data.outputs, "outputs").shape;
  const weights = Float64Array.from(toTensor(data.weights ?? Array(count).fill(1), "weights").data);
  for (const row of rows) weights[row] = 0;
  return { ...data, weights };
}
