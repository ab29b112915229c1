import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { BilinearModel, FieldForecaster, FormatError, MatrixNet, memory, ValueError, VaryingModel } from "modenet";
import { fromImageData, readCsv, readIdx, readNpy, writeNpy } from "modenet/io";
import { describe, expect, test } from "vitest";
import { expectError, randomSource } from "./support.js";

const fixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url));
const idx = Buffer.from([0, 0, 11, 2, 0, 0, 0, 1, 0, 0, 0, 2, 1, 2, 255, 254]);

async function expectFormatError(promise, message) {
  const error = await promise.catch((reason) => reason);
  expect(error).toBeInstanceOf(FormatError);
  expect(error.message).toContain(message);
}

test("readIdx takes bytes, a Blob or a Response, plain or gzipped", async () => {
  for (const source of [idx, new Uint8Array(idx).buffer, gzipSync(idx), new Blob([gzipSync(idx)]), new Response(idx)]) {
    expect(await readIdx(source)).toEqual({ shape: [1, 2], data: Int16Array.of(258, -2) });
  }
  await expectFormatError(readIdx(idx.subarray(0, -1)), "cut off");
  await expectFormatError(readIdx(gzipSync(idx).subarray(0, 20)), "cut off");
  await expectFormatError(readIdx(new Response("", { status: 404 })), "404");
  await expect(readIdx("mnist.idx")).rejects.toThrow(ValueError);
});

test.each([readIdx, readNpy, readCsv])("an error page is a wrong file to %o", (read) =>
  expectFormatError(read(Buffer.from("\ufeff\n<!doctype html><html><body>1,2\n3,4")), "a web page"),
);

describe("npy", () => {
  test.each(["f8", "f4-big", "f2", "i8", "i2-fortran", "u4-big-fortran", "u1-v2"])("reads NumPy's %s", async (name) => {
    const { shape, data } = await readNpy(fixture(`npy/${name}.npy`));
    expect([shape, [...data]]).toEqual([
      [2, 3, 2],
      Array.from({ length: 12 }, (_, i) => (name[0] === "f" ? i / 4 - 1 : name[0] === "i" ? i - 4 : i)),
    ]);
  });

  test("writes what NumPy writes, and reads it back", async () => {
    expect(Buffer.from(writeNpy(await readNpy(fixture("npy/f8.npy"))))).toEqual(fixture("npy/f8.npy"));
    for (const Data of [Uint8Array, Int8Array, Uint16Array, Int32Array, Float32Array]) {
      expect(await readNpy(writeNpy(Data.of(9, 1, 2).subarray(1)))).toEqual({ shape: [2], data: Data.of(1, 2) });
    }
    expect(await readNpy(writeNpy(2.5))).toEqual({ shape: [], data: Float64Array.of(2.5) });
    await expectFormatError(readNpy(writeNpy(BigInt64Array.of(2n ** 60n))), "2^53");
    await expectFormatError(
      readNpy(Buffer.from(fixture("npy/f8.npy").toString("latin1").replace("<f8", "<c8"), "latin1")),
      '"c8"',
    );
  });
});

describe("readCsv", () => {
  const select = async (text, columns = ["temp", "volts"], options) => [
    ...(await readCsv(Buffer.from(text), options)).select(columns).data,
  ];

  test.each([
    ["a clean file", "temp,volts\n-20,3.5\n25,1200.25\n"],
    ["a byte-order mark and CRLF", "\ufefftemp,volts\r\n-20,3.5\r\n25,1200.25"],
    ["semicolons and decimal commas", "temp;volts\n-20;3,5\n25;1.200,25\n"],
    ["a separator hint", "sep=;\ntemp;volts\n-20;3,5\n25;1200,25\n"],
    ["tabs", "temp\tvolts\n-20\t3.5\n25\t1200.25\n"],
    ["aligned spaces and NumPy's header", "# temp   volts\n  -20     3.5\n   25  1.20025E+3\n"],
    ["padding, quotes and another letter case", 'TEMP , "x", Volts\n"-20" , a, 3.5\n+25, b,"1,200.25"\n'],
    ["blank rows", "\n,\ntemp,volts\n\n-20,3.5\n,\n25,1200.25\n\n"],
    [
      "a title, notes and units",
      "Cell test, March\nRun,3,\n\ntemp,volts,note\n[C],[V],\n−20,3.5,cold\n# paused\n25,1200.25,\n",
    ],
    ["text columns", 'id,volts,note,temp\nA1,3.5,"a; b, ""c""\nd",-20\nA2,1200.25,,25\n'],
  ])("reads %s", async (_, text) => expect(await select(text)).toEqual([-20, 3.5, 25, 1200.25]));

  test("names its columns, with or without a header", async () => {
    expect(await readCsv(Buffer.from("a,<b>,c\n1,x,2\n"))).toMatchObject({
      columns: ["a", "<b>", "c"],
      numericColumns: ["a", "c"],
      rowCount: 1,
    });
    expect(await select("1,2\n3,4\n", ["column 2", 0])).toEqual([2, 1, 4, 3]);
    expect(await select("volts\n1,5\n2,25\n", ["volts"])).toEqual([1.5, 2.25]);
    expect(await select("temp;volts\n1;1,234\n", undefined, { decimal: "," })).toEqual([1, 1.234]);
    await expect(select("temp,volt\n1,2\n")).rejects.toThrow('Did you mean "volt"?');
  });

  test.each([
    ["temp,volts\n1,2\n3,\n5,6\n", 'Row 3, column "volts" is empty'],
    ["temp,volts\n1,\n3,4\n5,6\n", 'Row 2, column "volts" is empty'],
    ["temp,volts\nn/a,n/a\n3,4\n5,6\n", 'Row 2, column "temp" is "n/a"'],
    ["temp,volts\n1,2\n\n3,0x10\n5,6\n", 'Row 4, column "volts" is "0x10"'],
    ["temp,volts\n1,2\n#N/A,#N/A\n5,6\n", 'Row 3, column "temp" is "#N/A"'],
    ["temp;volts\n1;1,234\n2;5,678\n", 'Row 2, column "volts": "1,234" could be'],
    ["temp;volts\n1;1,5\n2;2,5\n3;2.5\n", 'Row 4, column "volts" is "2.5"'],
    ["temp,volts\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cells"],
    ['temp,volts\n1,2\n"3,4\n', "never closed"],
    ["temp,temp,volts\n1,2,3\n", "both called"],
    ["temp,volts\n", "no rows"],
  ])("refuses %j", (text, message) => expectFormatError(select(text), message));
});

describe("fromImageData", () => {
  const image = (width, height, pixel) => ({
    width,
    height,
    data: Uint8ClampedArray.from(
      { length: 4 * width * height },
      (_, i) => pixel((i >> 2) % width, Math.floor(i / 4 / width))[i % 4],
    ),
  });

  test("averages, weighs colours and shows the background through", () => {
    const pixels = image(4, 2, (x) => (x < 2 ? [255, 0, 0, 255] : [0, 0, 0, x === 2 ? 255 : 0]));
    expect([...fromImageData(pixels, { shape: [1, 2] }).data]).toEqual([76, 0]);
    expect([...fromImageData(pixels, { shape: [3, 1, 2], invert: true }).data]).toEqual([0, 128, 255, 128, 255, 128]);
    expectError(() => fromImageData({ width: 2, height: 2, data: [] }), ValueError, "ImageData");
  });

  test("centres a small mark in a corner as it does a large one", () => {
    const mark = (left, top, unit) =>
      image(200, 200, (x, y) =>
        Array(4).fill(x >= left && x < left + unit && y >= top && y < top + 4 * unit ? 255 : 0),
      );
    const [small, large] = [mark(2, 3, 5), mark(90, 20, 40)].map(
      (pixels) => fromImageData(pixels, { shape: [28, 28], center: true }).data,
    );
    expect(Math.max(...small.map((value, i) => Math.abs(value - large[i])))).toBeLessThanOrEqual(1);
    expect(small.reduce((a, b) => a + b) / 255).toBeCloseTo(100, 0);
    expect(small[14 * 28 + 14]).toBe(255);
  });
});

test.each([
  ["IDX", idx, readIdx],
  ["gzipped IDX", gzipSync(idx), readIdx],
  ["npy", fixture("npy/i2-fortran.npy"), readNpy],
  [
    "CSV",
    Buffer.from('Title\ntemp;volts;note\n-20;3,5;"a"\n25;1.200,25;b\n'),
    async (bytes) => (await readCsv(bytes)).select([0]),
  ],
  ["MatrixNet", fixture("v1/matrix-net.safetensors"), (bytes) => MatrixNet.load(bytes).dispose()],
  ["BilinearModel", fixture("v1/bilinear-model.safetensors"), (bytes) => BilinearModel.load(bytes).dispose()],
  ["FieldForecaster", fixture("v1/field-forecaster.safetensors"), (bytes) => FieldForecaster.load(bytes).dispose()],
  ["VaryingModel", fixture("v1/dynamic-model.safetensors"), (bytes) => VaryingModel.load(bytes).dispose()],
])("a mutated %s file gives a result or a FormatError", async (_, original, read) => {
  const random = randomSource(11);
  const pieces = ["0", "9", "-1", "1e9", "99999", ",", ";", '"', "\n", "[", "}", "null", "\0", "\xff"].map((piece) =>
    Buffer.from(piece, "latin1"),
  );
  const { heapBytes } = memory();
  let refused = 0;
  for (let round = 0; round < 2000; round++) {
    const at = random.below(original.length);
    const piece = round % 3 === 0 ? Buffer.of(random.below(256)) : pieces[random.below(pieces.length)];
    const rest =
      round % 10 === 0 ? [] : [piece, original.subarray(at + (round % 4 === 1 ? random.below(3) : piece.length))];
    try {
      await read(Buffer.concat([original.subarray(0, at), ...rest]));
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      refused++;
    }
  }
  expect(refused).toBeGreaterThan(100);
  expect(memory().heapBytes).toBeLessThan(heapBytes + 20e6);
});
