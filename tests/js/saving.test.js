import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { BilinearModel, Classifier, FieldForecaster, FormatError, MatrixNet, ValueError, VaryingModel } from "modenet";
import { describe, expect, test } from "vitest";
import { evenly, expectError, mapped, normals, relativeDistance, sampleOf, stripes, tabulate } from "./support.js";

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

/** The checksum as the manual defines it, by zlib. */
function checksumOf(file) {
  const start = Buffer.from(file).indexOf('"checksum":"') + 12;
  const others = Buffer.concat([file.subarray(0, start), file.subarray(start + 8)]);
  return { start, text: crc32(others).toString(16).padStart(8, "0") };
}

/** With a changed header or body, and a checksum that is right for them. */
function edited(bytes, edit, editBody = (body) => body) {
  const { header, body } = headerOf(bytes);
  edit(header);
  const text = Buffer.from(JSON.stringify(header));
  const file = Buffer.concat([new Uint8Array(BigUint64Array.of(BigInt(text.length)).buffer), text, editBody(body)]);
  if (header.__metadata__?.checksum) file.write(checksumOf(file).text, checksumOf(file).start);
  return file;
}

const fixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url));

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

  test.each([0, 1, 40, 300])("goes on learning its scaling after %d samples of a stream", (count) => {
    const net = new MatrixNet({ ...spec, output: { shape: [2, 2] } });
    const targets = normals([90, 2, 2]);
    const feed = (model, from, to) => {
      // It grows wider on the way.
      for (let i = from; i < to; i++)
        model.partialFit(
          mapped(sampleOf(x, i % 90), (value) => value * (i < 290 ? 1 : 100)),
          sampleOf(targets, i % 90),
        );
    };
    feed(net, 0, count);
    const resumed = MatrixNet.load(net.save({ optimizer: true }));
    for (const each of [net, resumed]) feed(each, count, 400);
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
  const bytes = net.save({ optimizer: true });
  const { header, body } = headerOf(bytes);
  const { __metadata__, ...tensors } = header;
  expect(__metadata__).toEqual({
    checksum: checksumOf(bytes).text,
    format: "modenet",
    version: "5",
    kind: "MatrixNet",
    config: expect.any(String),
  });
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
    ["a newer file", edited(bytes, (header) => Object.assign(header.__metadata__, { version: "6" })), "newer modenet"],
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
    [
      "a weight that is NaN",
      edited(
        bytes,
        () => {},
        (body) => body.slice().fill(255, -4),
      ),
      "must be finite",
    ],
    [
      "trailing bytes",
      edited(
        bytes,
        () => {},
        (body) => Buffer.concat([body, Buffer.of(0)]),
      ),
      "its tensors end at",
    ],
    ["an inserted byte", Buffer.concat([bytes.subarray(0, -40), Buffer.of(0), bytes.subarray(-40)]), "damaged"],
    [
      "tensors that overlap",
      edited(bytes, (header) => Object.assign(header["head.bias"], { data_offsets: [0, 12] })),
      "overlaps",
    ],
    [
      "a file without its checksum",
      edited(bytes, (header) => Reflect.deleteProperty(header.__metadata__, "checksum")),
      "checksum",
    ],
  ])("%s", (_, file, message) => expectError(() => MatrixNet.load(file), FormatError, message));
});

test("no flipped bit goes unnoticed", () => {
  const bytes = new MatrixNet({ input: 2, layers: [], output: { classes: 2 } }).save({ metadata: { a: 1 } });
  for (let bit = 0; bit < 8 * bytes.length; bit++) {
    const flipped = bytes.slice();
    flipped[bit >> 3] ^= 1 << (bit & 7);
    expect(() => MatrixNet.load(flipped)).toThrow(FormatError);
  }
});

test("load says what to do with a Blob, a Response or a detached buffer", () => {
  const bytes = new MatrixNet(spec).save();
  expectError(() => MatrixNet.load(new Blob([bytes])), ValueError, /is a Blob.*arrayBuffer\(\)/);
  expectError(() => MatrixNet.load(new Response(bytes)), ValueError, /is a Response.*arrayBuffer\(\)/);
  structuredClone(bytes, { transfer: [bytes.buffer] });
  for (const detached of [bytes, bytes.buffer]) expectError(() => MatrixNet.load(detached), ValueError, "detached");
});

const input = normals([2, 3], 4);
const kinds = [
  ["matrix-net", MatrixNet, (model) => model.predict(input)],
  ["bilinear-model", BilinearModel, (model) => model.predict(input)],
  ["field-forecaster", FieldForecaster, (model) => model.forecast(2)],
  ["varying-model", VaryingModel, (model) => model.predict([0.4, 15], [[0.1], [0.8]])],
  ["dynamic-model", VaryingModel, (model) => model.simulate([0.6], [1, 1, 0, -1, 0.5])],
];

describe.each(kinds)("a %s", (name, Model, use) => {
  const open = (version) => Model.load(fixture(`${version}/${name}.safetensors`));

  test.each(["v1", "v2", "v3", "v4", "v5"])("of format %s opens, and is the same after saving it again", (version) => {
    const model = open(version);
    expect(relativeDistance(use(model), JSON.parse(fixture(`${version}/expected.json`))[name])).toBeLessThan(1e-5);
    expect(use(Model.load(model.save({ optimizer: true })))).toEqual(use(model));
    expect(model.metadata).toEqual(version === "v1" ? undefined : { name });
  });

  test("keeps any JSON as its metadata, and refuses what JSON would lose", () => {
    const model = open("v1");
    for (const metadata of [{ labels: ['"é\ud800</b>\n', null], nested: { on: true } }, [1.5], "text", 0, null]) {
      const loaded = Model.load(model.save({ metadata }));
      expect([loaded.metadata, Model.load(loaded.save()).metadata]).toEqual([metadata, metadata]);
    }
    const circular = {};
    circular.self = circular;
    for (const metadata of [{ a: Number.NaN }, { a: new Map() }, [Float32Array.of(1)], { a: 1n }, () => 1, circular])
      expectError(() => model.save({ metadata }), ValueError, "plain JSON");
  });

  test("is not lost without a word to JSON or a structured clone", () => {
    expectError(() => JSON.stringify({ model: open("v1") }), ValueError, "save()");
    expect(() => structuredClone({ model: open("v1") })).toThrow("could not be cloned");
  });
});

test("a network of format v1 trains on, and its scaling follows new data", async () => {
  const net = MatrixNet.load(fixture("v1/matrix-net.safetensors"));
  const inputs = normals([500, 2, 3]);
  const targets = { shape: [500, 2], data: inputs.data.filter((_, i) => i % 3 === 0) };
  const shifted = mapped(inputs, (value) => 1e4 + value);
  await net.fit(shifted, targets);
  expect(net.evaluate(shifted, targets).rmse).toBeLessThan(0.5);
});

test.each([
  ["its large offset and its treatment of far values", "scaled-net"],
  ["its log terms", "decades-net"],
])("a network of format v2 keeps %s", (_, name) => {
  const net = MatrixNet.load(fixture(`v2/${name}.safetensors`));
  const { x: rows, y: expected } = JSON.parse(fixture("v2/expected.json"))[name];
  expect(relativeDistance(net.predict(rows), expected)).toBeLessThan(1e-5);
});

test("a varying model of format v3 keeps its transforms, names, ranges, intervals and report", () => {
  const { p, x: rows, y: expected, upper, report } = JSON.parse(fixture("v3/expected.json"))["measured-model"];
  const opened = VaryingModel.load(fixture("v3/measured-model.safetensors"));
  for (const model of [opened, VaryingModel.load(opened.save())]) {
    expect(relativeDistance(model.predict(p, rows), expected)).toBeLessThan(1e-9);
    expect(relativeDistance(model.interval(p, rows).upper, upper)).toBeLessThan(1e-6);
    expect(model.report).toEqual(report);
    expect(model.describe().outputNames).toEqual(["gain", "lag"]);
    expectError(() => model.predict(p, [1e6]), ValueError, 'Input "hertz" is 1000000');
  }
  expect(
    relativeDistance(MatrixNet.load(fixture("v3/transformed-net.safetensors")).predict(rows), expected),
  ).toBeLessThan(1e-4);
});

test.each([
  ["interval.terms", (tensor) => Object.assign(tensor, { shape: [4, 2] }), "uncertainty"],
  ["interval.landmarks.0", (tensor) => Object.assign(tensor, { shape: tensor.shape.toReversed() }), "uncertainty"],
  [
    "__metadata__",
    (own) => Object.assign(own, { config: own.config.replace(/"outliers":\[\d*/, '"outliers":["x"') }),
    "report",
  ],
])("a varying model whose %s is damaged is refused", (name, damage, message) => {
  const file = edited(fixture("v3/measured-model.safetensors"), (header) => damage(header[name]));
  expectError(() => VaryingModel.load(file), FormatError, message);
});

test("a dynamic model of format v4 keeps what tells its state, and its report", () => {
  const { inputs, initialOutputs, y: expected, report } = JSON.parse(fixture("v4/expected.json"))["observed-run"];
  const plant = VaryingModel.load(fixture("v4/dynamic-model.safetensors"));
  expect(relativeDistance(plant.simulate([0.6], inputs, { initialOutputs }), expected)).toBeLessThan(1e-5);
  expect(plant.report).toMatchObject(report);
});

test.each(["state.spread", "state.landmarks", "state.limits"])(
  "a dynamic model whose %s is damaged is refused",
  (name) => {
    const file = edited(fixture("v4/dynamic-model.safetensors"), (header) => {
      header[name].shape = [header[name].shape[0] * header[name].shape[1], 1];
    });
    expectError(() => VaryingModel.load(file), FormatError, "state");
  },
);

test("a varying model of format v2 takes any input, has no intervals, and can be reduced", async () => {
  const model = VaryingModel.load(fixture("v2/varying-model.safetensors"));
  expect(Number.isFinite(model.predict([0.4, 15], [1e3]).data[0])).toBe(true);
  expectError(() => model.interval([0.4, 15], [0.5]), ValueError, "no intervals");
  expect(model.report).toMatchObject({
    heldOutError: Number.NaN,
    warnings: [expect.stringContaining("not been checked")],
  });
  expect((await model.reduce({ ranks: 1 })).parameterCount).toBeLessThan(model.parameterCount);
});

test("a stream that is saved with its state holds each element's values in order, and so no sample", () => {
  const net = new MatrixNet({ input: 2, output: { classes: 2 } });
  for (const row of [
    [3, 10],
    [1, 30],
    [2, 20],
  ])
    net.partialFit(row, 0);
  expect(Object.keys(headerOf(net.save()).header).filter((name) => name.startsWith("optimizer."))).toEqual([]);
  const { header, body } = headerOf(net.save({ optimizer: true }));
  const window = new Float64Array(body.slice(...header["optimizer.input.window"].data_offsets).buffer);
  expect([...window.subarray(0, 8)]).toEqual([1, 10, 2, 20, 3, 30, 0, 0]);
});

test("a network of format v5 keeps its windows", () => {
  const { x: sample, y: expected } = JSON.parse(fixture("v5/expected.json"))["window-net"];
  expect(relativeDistance(MatrixNet.load(fixture("v5/window-net.safetensors")).predict(sample), expected)).toBeLessThan(
    1e-5,
  );
});

test.each(["series", "stroke", "image", "vector"])(
  "a classifier of kind %s and format v5 keeps its answers and examples",
  (kind) => {
    const { sample, answer, examples } = JSON.parse(fixture("v5/expected.json"))[`${kind}-classifier`];
    const classifier = Classifier.load(fixture(`v5/${kind}-classifier.safetensors`));
    const scores = answer.scores.map(({ label, probability }) => ({
      label,
      probability: expect.closeTo(probability, 3),
    }));
    expect(classifier.classify(sample)).toEqual({ label: answer.label, scores });
    expect(classifier.examples).toEqual(examples);
  },
);

test.each([
  [(config) => Object.assign(config.fitted.layout, { places: 1e9 }), "places"],
  [(config) => Object.assign(config.fitted.layout, { landmarks: 5 }), "familiarity"],
  [(config) => config.fitted.report.classes.pop(), "each of its classes"],
  [(config) => Object.assign(config.examples[0], { shape: [3, 1e6] }), "takes 3000000 values"],
  [(config) => Object.assign(config, { examples: [null] }), "an example"],
])("a damaged classifier is refused (%#)", (damage, message) => {
  const file = edited(fixture("v5/series-classifier.safetensors"), ({ __metadata__: metadata }) => {
    const config = JSON.parse(metadata.config);
    damage(config);
    metadata.config = JSON.stringify(config);
  });
  expectError(() => Classifier.load(file), FormatError, message);
});
