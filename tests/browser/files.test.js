import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { findBrowser, launchBrowser } from "../../scripts/browsers.js";
import { serve } from "../../scripts/serve.js";

describe.runIf(findBrowser("chromium"))("readCsv in a browser", () => {
  let page;
  beforeAll(async () => {
    const host = await serve("dist");
    const browser = await launchBrowser("chromium");
    page = await browser.newPage();
    await page.goto(`${host.url}/blank`);
    return () => Promise.all([browser.close(), host.close()]);
  });

  // The function is given as text, because Vitest would rewrite its import.
  const read = (bytes, options = {}) =>
    page.evaluate(`(async () => {
      const { readCsv } = await import("/io.js");
      const file = new File([Uint8Array.from(${JSON.stringify([...bytes])})], "table.csv");
      try {
        const table = await readCsv(file, ${JSON.stringify(options)});
        return { columns: table.columns, rowCount: table.rowCount, last: table.select([1]).data.at(-1) };
      } catch ({ name, message, option }) {
        return { name, message, option };
      }
    })()`);

  const appended = Buffer.concat(["a,b\n1,2\n", "3,4\n".repeat(300_000), "5,6\n"].map((part) => gzipSync(part)));

  test("reads every member of a gzip file", async () =>
    expect(await read(appended)).toEqual({ columns: ["a", "b"], rowCount: 300_002, last: 6 }));

  test("refuses a gzip file that is cut off or has a wrong checksum", async () => {
    const damaged = Buffer.from(appended);
    damaged[damaged.length - 8] ^= 1;
    for (const file of [appended.subarray(0, -3), damaged])
      expect(await read(file)).toEqual({ name: "FormatError", message: "The gzip file is damaged or cut off." });
  });

  test("decodes UTF-16 by its mark, and Windows-1252 when told to", async () => {
    const table = { columns: ["°C", "€"], rowCount: 1, last: 2 };
    const windows1252 = Buffer.from("°C,\x80\n1,2\n", "latin1");
    expect(await read(Buffer.from("\ufeff°C\t€\r\n1\t2\r\n", "utf16le"))).toEqual(table);
    expect(await read(windows1252, { encoding: "windows-1252" })).toEqual(table);
    expect(await read(windows1252)).toMatchObject({ name: "FormatError", option: "encoding" });
  });
});
