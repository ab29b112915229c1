import { readFileSync } from "node:fs";
import { BilinearModel, FieldForecaster, FormatError, MatrixNet, VaryingModel } from "modenet";
import { describe, expect, test } from "vitest";
import { evenly, expectError, normals, relativeDistance, sampleOf, stripes, tabulate } from "./support.js";

const { x, y } = stripes(90);
const spec = {
  input: [6, 8],
  layers: [[2, 4, 4], { shape: [2, 4, 4], residual: true, activation: "tanh" }, 5],
  output: { classes: 3 },
  seed: 9,
};

function headerOf(bytes) {
  const length = Number(new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(0, true));
  return {
    header: JSON.parse(new TextDecoder().decode(bytes.subarray(8, 8 + length))),
    body: bytes.subarray(8 + length),
  };
}

function edited(bytes, edit) {
  const { header, body } = headerOf(bytes);
  edit(header);
  const text = Buffer.from(JSON.stringify(header));
  return Buffer.concat([new Uint8Array(BigUint64Array.of(BigInt(text.length)).buffer), text, body]);
}

describe("a loaded model", () => {
  test.each(["adam", "sgd", "kaczmarz"])(
    "predicts the same bits, and with %s's state trains on exactly",
    async (optimizer) => {
      const net = new MatrixNet(spec);
      const options = { optimizer, dropout: 0.1 };
      await net.fit(x, y, { epochs: 1, ...options });
      expect(MatrixNet.load(net.save()).predict(x)).toEqual(net.predict(x));
      const resumed = MatrixNet.load(net.save({ optimizer: true }).buffer);
      for (const each of [net, resumed]) {
        each.partialFit(x, y, options);
        await each.fit(x, y, { epochs: 2, ...options });
      }
      expect(resumed.getWeights()).toEqual(net.getWeights());
    },
  );

  test.each([0, 1, 40])("goes on learning its scaling after %d samples of a stream", (count) => {
    const net = new MatrixNet({ ...spec, output: { shape: [2, 2] } });
    const targets = normals([90, 2, 2]);
    const feed = (model, from, to) => {
      for (let i = from; i < to; i++) model.partialFit(sampleOf(x, i), sampleOf(targets, i));
    };
    feed(net, 0, count);
    const resumed = MatrixNet.load(net.save({ optimizer: true }));
    for (const each of [net, resumed]) feed(each, count, 90);
    expect(resumed.getWeights()).toEqual(net.getWeights());
  });

  test("of the online kinds resumes exactly", () => {
    const [model, forecaster] = [
      new BilinearModel({ input: [6, 8], smoothing: 0.5, activation: "tanh" }),
      new FieldForecaster({ shape: [6, 8], lags: 3 }),
    ];
    const targets = normals(x.shape, 2);
    model.update(x, targets);
    forecaster.observe(x);
    expect(BilinearModel.load(model.save()).update(x, targets)).toBe(model.update(x, targets));
    expect(FieldForecaster.load(forecaster.save()).observe(targets)).toBe(forecaster.observe(targets));
  });

  test("that varies with parameters predicts the same bits, and keeps its names as text", async () => {
    const data = tabulate([[0], [1], [3]], evenly(0, 1, 12), ([p], input) => 300 + p * input);
    const model = await VaryingModel.fit(data, { names: ['"°C" <b>'] });
    const loaded = VaryingModel.load(model.save());
    expect(loaded.predict([1.7], data.inputs)).toEqual(model.predict([1.7], data.inputs));
    expect(loaded.save()).toEqual(model.save());
    expect(() => loaded.predict([4], [0])).toThrow('"°C" <b>');
  });
});

test("the file's tensors tile its body, as safetensors demands", () => {
  const net = new MatrixNet(spec);
  net.partialFit(x, y);
  const { header, body } = headerOf(net.save({ optimizer: true }));
  const { __metadata__, ...tensors } = header;
  expect(__metadata__).toEqual({ format: "modenet", version: "1", kind: "MatrixNet", config: expect.any(String) });
  const end = Object.values(tensors).reduce(
    (offset, { data_offsets: [begin, next] }) => (begin === offset ? next : Number.NaN),
    0,
  );
  expect(end).toBe(body.length);
});

describe("a FormatError says what is wrong with", () => {
  const bytes = new MatrixNet(spec).save();
  const editConfig = (edit) =>
    edited(bytes, ({ __metadata__: metadata }) => {
      const config = JSON.parse(metadata.config);
      edit(config.network);
      metadata.config = JSON.stringify(config);
    });
  test.each([
    ["a newer file", edited(bytes, (header) => Object.assign(header.__metadata__, { version: "2" })), "newer modenet"],
    ["a cut body", bytes.subarray(0, -1), "cut off"],
    ["a cut header", bytes.subarray(0, 100), "cut off"],
    ["another kind", new BilinearModel({ input: [2, 2] }).save(), "holds a BilinearModel, not a MatrixNet"],
    [
      "another library's file",
      edited(bytes, (header) => Reflect.deleteProperty(header, "__metadata__")),
      "not saved by modenet",
    ],
    ["an error page", Buffer.from("<!DOCTYPE html><title>404</title>"), "a web page"],
    ["a missing tensor", edited(bytes, (header) => Reflect.deleteProperty(header, "head.bias")), "damaged"],
    [
      "a config larger than its file",
      editConfig((network) => Object.assign(network.layers[2], { shape: [400_000] })),
      "but it holds",
    ],
    ["a weight that is NaN", bytes.slice().fill(255, -4), "must be finite"],
  ])("%s", (_, file, message) => expectError(() => MatrixNet.load(file), FormatError, message));
});

describe("files of format version 1 open", () => {
  const read = (name) => readFileSync(new URL(`../fixtures/v1/${name}`, import.meta.url));
  const expected = JSON.parse(read("expected.json"));
  const input = normals([2, 3], 4);
  test.each([
    ["matrix-net", (bytes) => MatrixNet.load(bytes).predict(input)],
    ["bilinear-model", (bytes) => BilinearModel.load(bytes).predict(input)],
    ["field-forecaster", (bytes) => FieldForecaster.load(bytes).forecast(2)],
    ["varying-model", (bytes) => VaryingModel.load(bytes).predict([0.4, 15], [[0.1], [0.8]])],
    ["dynamic-model", (bytes) => VaryingModel.load(bytes).simulate([0.6], [1, 1, 0, -1, 0.5])],
  ])("%s", (name, use) => {
    expect(relativeDistance(use(read(`${name}.safetensors`)), expected[name])).toBeLessThan(1e-5);
  });
});
