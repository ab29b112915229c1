import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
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

test.each([
  ["\x89PNG\r\n\x1a\n", "a PNG image"],
  ["%PDF-1.7\n1,2\n", "a PDF"],
  ["<!-- proxy -->\n<html lang=en>1,2", "a web page"],
  ["<h1>Not found</h1>\n404,1", "a web page"],
  ["\xd0\xcf\x11\xe0\xa1\xb1", ".xls"],
  ["\x93NUMPY\x01\0", ".npy"],
  [idx.toString("latin1"), "an IDX file"],
])("%j is a wrong file to readCsv", (start, kind) => expectFormatError(readCsv(Buffer.from(start, "latin1")), kind));

test.each([readIdx, readNpy, readCsv])("a source that is used up is a ValueError to %o", async (read) => {
  const buffer = new ArrayBuffer(8);
  const sources = [buffer, new Uint8Array(buffer), new DataView(buffer)];
  structuredClone(buffer, { transfer: [buffer] });
  for (const source of sources) {
    await expect(read(source)).rejects.toThrow(ValueError);
    await expect(read(source)).rejects.toThrow("detached");
  }
  const response = new Response(idx);
  await response.text();
  await expect(read(response)).rejects.toThrow("already been read");
});

test("bytes of another realm are read", async () => {
  const bytes = runInNewContext("Uint8Array").from(idx);
  for (const source of [bytes, bytes.buffer]) expect((await readIdx(source)).data).toEqual(Int16Array.of(258, -2));
});

describe("gzip", () => {
  const members = [idx.subarray(0, 5), idx.subarray(5, 9), idx.subarray(9)].map((part) => gzipSync(part));
  const joined = Buffer.concat(members);

  test("reads several members, wherever they meet", async () => {
    const random = randomSource(3);
    const data = Uint8Array.from({ length: 100_000 }, () => random.below(256));
    const file = writeNpy(data);
    // Stored as it is, the first member ends on each side of a seam between two steps of inflating.
    for (let seam = 32_700; seam < 32_790; seam++) {
      const parts = [gzipSync(file.subarray(0, seam), { level: 0 }), gzipSync(""), gzipSync(file.subarray(seam))];
      expect(Buffer.compare((await readNpy(Buffer.concat(parts))).data, data)).toBe(0);
    }
  });

  test("refuses a file that is cut off anywhere within a member", async () => {
    const seams = [members[0].length, members[0].length + members[1].length];
    for (let length = 2; length < joined.length; length++)
      if (!seams.includes(length)) await expectFormatError(readIdx(joined.subarray(0, length)), "gzip file is damaged");
  });

  test("refuses a wrong checksum or size in any member", async () => {
    for (const at of [members[0].length - 8, members[0].length - 4, joined.length - 8, joined.length - 4]) {
      const damaged = Buffer.from(joined);
      damaged[at] ^= 1;
      await expectFormatError(readIdx(damaged), "gzip file is damaged");
    }
  });
});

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

  test("refuses what would come out blank or wrong", () => {
    const ink = (level) => image(2, 1, (x) => [level, level, level, 255 * x]);
    expectError(() => fromImageData(ink(0)), ValueError, "invert: true");
    expectError(() => fromImageData(ink(255), { invert: true }), ValueError, "invert: false");
    expect([...fromImageData(ink(0), { invert: true }).data]).toEqual([0, 255]);
    expect([...fromImageData(ink(0), { background: 0 }).data]).toEqual([0, 0]);
    expectError(() => fromImageData(ink(9), { background: "255" }), ValueError, "background");
    expectError(() => fromImageData(ink(9), { invert: "false" }), ValueError, "invert");
    expectError(() => fromImageData({ ...ink(1), pixelFormat: "rgba-float16" }), ValueError, "pixelFormat");
  });

  test("centres ink on grey paper as it does on white", () => {
    const [white, grey] = [255, 190].map((paper) => {
      const pixels = image(100, 100, (x, y) => [...Array(3).fill(x < 5 && y < 20 ? 0 : paper), 255]);
      return fromImageData(pixels, { shape: [28, 28], invert: true, center: true }).data.map((value) => value > 250);
    });
    expect(grey).toEqual(white);
    expect(grey[14 * 28 + 14]).toBe(1);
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
