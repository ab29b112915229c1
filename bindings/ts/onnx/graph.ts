import { PbfWriter } from "pbf";

/** Fields by their numbers in onnx.proto. */
type Message = [field: number, value: number | string | Uint8Array | Message][];

export const float32 = 1;
export const int64 = 7;
const irVersion = 8;
const opset = 13;

function write(message: Message, writer: PbfWriter): void {
  for (const [field, value] of message) {
    if (typeof value === "number") writer.writeVarintField(field, value);
    else if (typeof value === "string") writer.writeStringField(field, value);
    else if (value instanceof Uint8Array) writer.writeBytesField(field, value);
    else writer.writeMessage(field, write, value);
  }
}

const repeated = (field: number, values: readonly Message[number][1][]): Message =>
  values.map((value) => [field, value]);

/** A ValueInfoProto of floats, with a free first axis. */
function batchOf(name: string, shape: readonly number[]): Message {
  const dimensions = repeated(1, [[[2, "batch"]], ...shape.map((size): Message => [[1, size]])]);
  return [
    [1, name],
    [
      2,
      [
        [
          1,
          [
            [1, float32],
            [2, dimensions],
          ],
        ],
      ],
    ],
  ];
}

/** A value of the graph that goes out under a name. Its shape is that of one row. */
export interface Output {
  name: string;
  value: string;
  shape: readonly number[];
}

/** Builds an ONNX model. Values are known by their names. */
export class Graph {
  readonly #nodes: Message[] = [];
  readonly #constants: Message[] = [];
  readonly #inputs: Message[] = [];

  input(name: string, shape: readonly number[]): string {
    this.#inputs.push(batchOf(name, shape));
    return name;
  }

  #constant(shape: readonly number[], type: number, data: Float32Array | BigInt64Array): string {
    const name = `constant${this.#constants.length}`;
    this.#constants.push([...repeated(1, shape), [2, type], [8, name], [9, new Uint8Array(data.buffer)]]);
    return name;
  }

  floats(shape: readonly number[], data: ArrayLike<number>): string {
    return this.#constant(shape, float32, Float32Array.from(data));
  }

  integers(values: readonly number[]): string {
    return this.#constant([values.length], int64, BigInt64Array.from(values, BigInt));
  }

  /** Attributes are integers or lists of them. */
  node(
    type: string,
    inputs: string[],
    attributes: Record<string, number | number[]> = {},
    output = `${type}${this.#nodes.length}`,
  ): string {
    const encoded = Object.entries(attributes).map(
      ([name, value]): Message =>
        Array.isArray(value)
          ? [[1, name], ...repeated(8, value), [20, 7]]
          : [
              [1, name],
              [3, value],
              [20, 2],
            ],
    );
    this.#nodes.push([...repeated(1, inputs), [2, output], [4, type], ...repeated(5, encoded)]);
    return output;
  }

  /** Keeps the batch's axis. */
  reshape(value: string, shape: readonly number[]): string {
    return this.node("Reshape", [value, this.integers([-1, ...shape])]);
  }

  /** Of a [batch, any] value, the columns from `start` to before `end`. */
  columns(value: string, start: number, end: number): string {
    return this.node("Slice", [value, this.integers([start]), this.integers([end]), this.integers([1])]);
  }

  /** Each property that is defined goes into the model's metadata, as JSON. */
  finish(outputs: Output[], properties: object = {}): Uint8Array<ArrayBuffer> {
    for (const { value, name } of outputs) this.node("Identity", [value], {}, name);
    const graph: Message = [
      ...repeated(1, this.#nodes),
      [2, "modenet"],
      ...repeated(5, this.#constants),
      ...repeated(11, this.#inputs),
      ...repeated(
        12,
        outputs.map(({ name, shape }) => batchOf(name, shape)),
      ),
    ];
    const metadata = Object.entries(properties)
      .filter(([, content]) => content !== undefined)
      .map(
        ([key, content]): Message => [
          [1, key],
          [2, JSON.stringify(content)],
        ],
      );
    const writer = new PbfWriter();
    write([[1, irVersion], [2, "modenet"], [7, graph], [8, [[2, opset]]], ...repeated(14, metadata)], writer);
    return new Uint8Array(writer.finish());
  }
}
