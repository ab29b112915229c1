import { gzipSync } from "node:zlib";
import { FormatError, ValueError } from "modenet";
import { AmbiguousCsvError, readCsv } from "modenet/io";
import { describe, expect, test } from "vitest";
import { expectError, randomSource } from "./support.js";

const read = (text, options) => readCsv(Buffer.from(text), options);
const select = async (text, columns = ["temp", "volts"], options) => [
  ...(await read(text, options)).select(columns).data,
];
const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join("");

async function expectFormatError(promise, message, option) {
  const error = await promise.catch((reason) => reason);
  expect(error).toBeInstanceOf(option ? AmbiguousCsvError : FormatError);
  expect(error.message).toContain(message);
  expect(error.option).toBe(option);
}

describe("a table", () => {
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
    ["temp;volts\n1;1,5\n2;2,5\n3;2.5\n", 'Row 4, column "volts" is "2.5"'],
    ["temp,volts\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cells"],
    ['temp,volts\n1,2\n"3,4\n', "never closed"],
    ["temp,temp,volts\n1,2,3\n", "both called"],
    ["temp,volts\n", "no rows"],
  ])("refuses %j", (text, message) => expectFormatError(select(text), message));

  test.each([
    ["temp,volts\n1,2\n3,4\n\nx,y\n5,6\n7,8\n9,10\n", "Row 5 starts a second table"],
    ["n,temp,volts\np,1,2\nq,3,4\n\ntemp,volts\n1,2\n3,4\n", "Row 5 starts a second table"],
    ["temp,volts\n1,2\n3,4\n\nx,y,z\nk,5,6\nl,7,8\n", "Row 5 starts a second table"],
    ["temp,volts\n1,2\nx,y\n5,6\n7,8\n", 'Row 3, column "temp" is "x"'],
    ["temp,volts\n1,2\n3,4\noops,5\n", 'Row 4, column "temp" is "oops"'],
    ["temp,volts\noops,5\n1,2\n3,4\n", 'Row 2, column "temp" is "oops"'],
    ["temp,volts\n1,2\n3,4\n5", 'Row 4, column "volts" is empty'],
    ["temp,volts\n1,2\n3,4\nERR,ERR\n", 'Row 4, column "temp" is "ERR"'],
    ["temp,volts\n1,2\n3,1e999\n", '"1e999"'],
    ["temp,volts\n1,5,2,5\n3,5,4,5\n", "Row 2 has 4 cells"],
    ["temp,volts,note\n1,2,\n3,4,5,\n6,7,a\n8,9,b\n", "Row 3 has 4 cells"],
    ["temp volts amps\n1 2 3\n4   6\n7 8 9\n", "Row 3 has 2 of 3 cells"],
    ["cell temp volts\n1 2\n3 4\n", "Row 1 has 3 words above 2 columns"],
  ])("refuses to guess at %j", (text, message) => expectFormatError(select(text), message));

  test.each(["PNG size", "xPNG", "%PDF", "<body>", "<header>", "<head mass>", "xNUMPY", "PAR1", "BZh"])(
    "may start with the name %s",
    async (name) => expect(await select(`${name},volts\n1,2\n`, ["volts"])).toEqual([2]),
  );

  test("gives the double nearest to each number", async () => {
    const random = randomSource(5);
    const cells = ["-0", "-0.0", "255", "256", "65536", "4294967296", "0.000000000000001", "5.", ".5", "1e-320"];
    for (let i = 0; i < 3000; i++) cells.push((random.normal() * 10 ** random.below(12)).toFixed(random.below(18)));
    const text = lines(cells.length, (i) => `${i};${cells[i]}`);
    for (const file of [text, text.replaceAll(".", ",")])
      expect(await select(file, [1], { header: false })).toEqual(cells.map(Number));
    for (const cell of cells.slice(0, 10)) expect(await select(`v\n${cell}\n`, [0])).toEqual([Number(cell)]);
  });

  test("asks for the decimal mark only where nothing shows it", async () => {
    await expectFormatError(select("temp;volts\n1;1,234\n2;5,678\n"), 'Row 2, column "volts": "1,234"', "decimal");
    expect(await select("temp;volts\n1,5;1.234\n")).toEqual([1.5, 1234]);
    expect((await select(`temp;volts\n${lines(50_000, () => "1;1,234")}2;0,5\n`))[1]).toBe(1.234);
  });
});

describe("quotation marks", () => {
  test("inside a cell lose no rows", async () => {
    const table = await read('x,note\n1,ok\n2,"big" step\n3,5" disk\n4,"a, b"\n5,"a, b" c\n6, "say ""hi""\r\nnow" \n');
    expect([...table.select(["x"]).data]).toEqual([1, 2, 3, 4, 5, 6]);
    expect(table.text("note")).toEqual(["ok", '"big" step', '5" disk', "a, b", '"a, b" c', 'say "hi"\nnow']);
  });

  test.each([
    ['x,note\n1,ok\n2,"big step\n3,ok\n4,"a, b"\n5,ok', "Row 3 opens a quotation mark that is never closed"],
    ['x,note\n1,ok\n2,"\n3,"\n4,ok\n', "Row 3 opens a quotation mark that is closed only in a later row"],
    ['x,note\n1,ok\n2,"big\n3,ok\n4,disk 5"\n', "Row 3 opens a quotation mark that is closed only in a later row"],
  ])("that would swallow rows are refused: %j", (text, message) => expectFormatError(select(text, ["x"]), message));

  test("that are left open in a title or a comment do no harm", async () =>
    expect(await select('"Run A\ntemp,volts\n1,2\n# see,"log\n3,4\n')).toEqual([1, 2, 3, 4]));
});

describe("the names", () => {
  const settings = (count) => lines(count, (i) => `key${i},${i % 3 ? i : "on"}`);

  test.each([
    "speed,torque\nrpm,Nm",
    "speed,torque\nrpm,newton metres at the shaft",
    "speed,torque\n[revolutions per minute],[Nm]",
    "speed,torque\nm/s,as read from the dial",
    "speed,torque\n,kN·m",
    "speed,torque\n1,Nm",
    "speed,torque\n%,Nm",
    "speed,torque\n-,-",
    "speed,torque\n-----,------",
    "speed,torque\nrpm,Nm\nAvg,Smp",
    "# speed,torque\n# rpm,Nm",
    "speed,torque\n# started, cold",
    "Operator,Ann\nspeed,torque\nrpm,Nm",
    "Bench,North\nspeed,torque",
    "Motor test, March\nspeed,torque",
    "Serial,Rate\n123,100\n\nspeed,torque",
    "Gain,1,1\nOffset,0,0\nspeed,torque",
    "<!-- bench -->\nspeed,torque",
    `${settings(33)}speed,torque`,
    `${settings(33)}speed,torque\nrpm,Nm`,
    `${settings(3000)}\nspeed,torque`,
    `${lines(33, (i) => `key${i},${i}`)}# speed,torque`,
    `${lines(33, (i) => `key${i};${i}`)}speed,torque`,
    `${lines(33, (i) => `Channel ${i} gain: 2`)}speed,torque`,
  ])("are found in heading %#", async (heading) => {
    const table = await read(`${heading}\n1000,20\n2000,30\n3000,35\n`);
    expect(table.columns).toEqual(["speed", "torque"]);
    expect([...table.select([0, 1]).data]).toEqual([1000, 20, 2000, 30, 3000, 35]);
  });

  test.each([",", ";", "\t", " "])("are found below many notes, with %j between the columns", async (delimiter) => {
    for (const first of [(i) => i, (i) => `part${i}`]) {
      const rows = `id,a,b\n${lines(10, (i) => `${first(i)},${i},0.5`)}`.replaceAll(",", delimiter);
      expect(await read(settings(33) + rows)).toMatchObject({ columns: ["id", "a", "b"], rowCount: 10 });
    }
  });

  test.each([
    [`${settings(33)}\nname,score\na,1\nb,2\n`, ["name", "score"], 2],
    [`${settings(33)}1,2,4\n4,5,7\n`, ["column 1", "column 2", "column 3"], 2],
    [`${settings(33)}\n1,2\n4,5\n`, ["column 1", "column 2"], 2],
    ["name,v\na,NA\nb,\nc,1\nd,2\n", ["name", "v"], 4],
    ["name,v\na,1\nb,oops\nc,3\nd,4\n", ["name", "v"], 4],
    ["name,v\r\r\na,1\r\r\nb,oops\r\r\nc,3\r\r\n", ["name", "v"], 3],
    ["a,NA\nb,1\nc,2\n", ["column 1", "column 2"], 3],
    ["colour,v\n#ff0000,NA\n#00ff00,1\n# a comment\n#0000ff,\n", ["colour", "v"], 3],
    ["a,b\n1,2\n#3,4\n5,6\n", ["a", "b"], 2],
    ["n,v\nlead,<0.1\niron,1\nzinc,3\n", ["n", "v"], 3],
    ["t,v\n10:00,off\n10:01,1\n10:02,3\n", ["t", "v"], 3],
    ["a,b\nERR,ERR\n1,2\n3,4\n", ["a", "b"], 3],
    ["a,b,c\n1,2,3\n4,5,6\nERR,7\n", ["a", "b", "c"], 3],
    ["tags,v\na|1,1\nb|2,2\n", ["tags", "v"], 2],
    ["5\n1,2\n3,4\n", ["column 1", "column 2"], 3],
    ["name;v\nAnn;1,5\nMax;2,5\n;3,5\nNA;4,5\n", ["name", "v"], 4],
    ["name,v\nAnn,1\n,2\nBo,\nMax,3\nCy,4\n", ["name", "v"], 5],
    ["name,v\nAnn,1\nBo,\nCy,2\nDi,NA\nEd,3\n", ["name", "v"], 5],
    ["Ann,\nBo,1\nCy,2\n", ["column 1", "column 2"], 3],
    ["Title,\n4,1\n3,2\n", ["column 1", "column 2"], 2],
    ["a;1,5;NA\nb;NA;2,5\nc;3,5;NA\n", ["column 1", "column 2", "column 3"], 3],
    ["id,Na\na,1\n", ["id", "Na"], 1],
    ['v\n1\n""\n3\n', ["v"], 3],
    ["speed\nrpm\n1\n2\n", ["speed"], 2],
    ["Run 5\nspeed\n1\n2\n", ["speed"], 2],
    ["price\n1,234.5\n12.5\n", ["price"], 2],
    ["nm,400,500\n1,2,4\n4,5,7\n", ["nm", "400", "500"], 2],
    ["country,2019,2020\na,1,5\nb,7,3\n", ["country", "2019", "2020"], 2],
    [",0,1\n0,5,6\n1,7,9\n", ["column 1", "0", "1"], 2],
    ["0,1,2\n3,4,5\n", ["column 1", "column 2", "column 3"], 2],
    ["Time (s) Force (N)\n1 2\n3 4\n", ["Time (s)", "Force (N)"], 2],
    ["cell temp   volts\n1 2\n3 4\n", ["cell temp", "volts"], 2],
  ])("and rows of table %# are all there", async (text, columns, rowCount) =>
    expect(await read(text)).toMatchObject({ columns, rowCount }),
  );

  test("are asked for where two rows could hold them", async () => {
    const text = "mass,span,load\nstone,ell,bale\n1,2,3\n";
    await expectFormatError(read(text), "Rows 1 and 2", "header");
    await expectFormatError(read("rig,a\nbench,b\nV,A\n1,2\n"), "Rows 2 and 3", "header");
    expect(await read(text, { header: 1 })).toMatchObject({ columns: ["mass", "span", "load"], rowCount: 1 });
    expect(await read(text, { header: 2 })).toMatchObject({ columns: ["stone", "ell", "bale"], rowCount: 1 });
  });

  test("are asked for where they could be data", async () => {
    const text = "0,1,2\n0.5,0.25,0.5\n1.5,2.5,0.5\n";
    await expectFormatError(read(text), "Row 1", "header");
    expect(await read(text, { header: true })).toMatchObject({ columns: ["0", "1", "2"], rowCount: 2 });
    expect((await read(text, { header: false })).rowCount).toBe(3);
  });

  test("may be repeated by each part of a file that was appended to", async () => {
    const parts = ["\ufefftemp,volts\nK,V\n1,2\n", "\ufefftemp,volts\nK,V\n3,4\n5,6\n"];
    expect(await select(Buffer.concat(parts.map((part) => gzipSync(part))))).toEqual([1, 2, 3, 4, 5, 6]);
  });
});

describe("a footer", () => {
  test.each([
    "End of recording",
    "End of recording,",
    "END",
    "2 rows exported",
    "Total,6",
    "\nSummary\nPeak,4\nStopped by,Ann,at noon",
    "\x1a",
  ])("is skipped: %j", async (footer) =>
    expect(await select(`temp,volts\n1,2\n3,4\n${footer}\n`)).toEqual([1, 2, 3, 4]),
  );

  test.each(["v\n1\n2\n", "name,v\na,1\nb,2\n", "day,v\n2024-01-01,1\n2024-01-02,2\n", "t v\n0 1\n1 2\n"])(
    "is skipped below %j",
    async (table) => expect(await select(`${table}End of recording\n`, ["v"])).toEqual([1, 2]),
  );

  test("may be the total of labelled rows, unless the table has several", async () => {
    expect(await select("name,v\na,1\nb,2\nTotal,3\n", ["v"])).toEqual([1, 2]);
    expect(await select("name,v\na,1\nTotal,1\na,2\nTotal,2\n", ["v"])).toEqual([1, 1, 2, 2]);
  });

  test("is not a last row that lacks its numbers", async () => {
    for (const last of ["New York,", "Rome"]) expect((await read(`name,v\na,1\nb,2\n${last}\n`)).rowCount).toBe(3);
  });
});

describe("the encoding", () => {
  const text = "T °C\t€\r\n1\t2\r\n";
  const windows1252 = Buffer.from(text.replace("€", "\x80"), "latin1");
  const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");

  test.each([
    ["UTF-16", utf16],
    ["big-endian UTF-16", Buffer.from(utf16).swap16()],
    ["UTF-16 without a mark", utf16.subarray(2), "utf-16le"],
    ["a mark that overrules the option", utf16, "latin1"],
    ["Windows-1252", windows1252, "windows-1252"],
  ])("may be %s", async (_, file, encoding) => expect((await read(file, { encoding })).columns).toEqual(["T °C", "€"]));

  test("may be East Asian", async () => {
    const file = Buffer.from("\x89\xb7\x93x,v\n1,2\n", "latin1");
    expect((await read(file, { encoding: "sjis" })).columns).toEqual(["温度", "v"]);
  });

  test("is asked for where no mark shows it", async () => {
    await expectFormatError(read(windows1252), 'Line 1 is not UTF-8 text after "T "', "encoding");
    await expectFormatError(read(Buffer.from("a,b\n1,2\n", "utf16le")), "utf-16le", "encoding");
    const late = Buffer.from(`a,b\n${lines(200_000, () => "1,x")}2,\xe9\n`, "latin1");
    await expectFormatError(read(late), "Line 200002", "encoding");
  });

  test.each(["utf-9", "", "iso-2022-kr", 8, null])("cannot be %j", async (encoding) => {
    await expect(read(text, { encoding })).rejects.toThrow(ValueError);
    await expect(read(text, { encoding })).rejects.toThrow("encoding is");
  });
});

describe("missing cells", () => {
  const text = "x,y,kind\n1,2,a\n\n,4,b\n5,NA,c\n7,8,007\n";

  test("are dropped or kept, and their rows are named", async () => {
    const table = await read(text);
    const dropped = table.select(["x", "y"], { missing: "drop" });
    expect(dropped).toEqual({ shape: [2, 2], data: Float64Array.of(1, 2, 7, 8), missingRows: [1, 2] });
    expect(dropped.missingRows.map(table.rowNumber)).toEqual([4, 5]);
    const kept = table.select(["y"], { missing: "keep" });
    expect(kept).toEqual({ shape: [4, 1], data: Float64Array.of(2, 4, Number.NaN, 8), missingRows: [2] });
  });

  test("can be left out of other columns too", async () => {
    const table = await read(text);
    const { missingRows: skip } = table.select(["x", "y"], { missing: "drop" });
    expect(table.text("kind", { skip })).toEqual(["a", "007"]);
    expect([...table.select(["y"], { skip }).data]).toEqual([2, 8]);
  });

  test("do not excuse other text, or wrong options", async () => {
    const table = await read(text);
    expectError(() => table.select(["x", "kind"], { missing: "drop" }), FormatError, 'Row 2, column "kind" is "a"');
    expectError(() => table.select(["x"], { missing: "zero" }), ValueError, "missing");
    expectError(() => table.text("x", { skip: [4] }), ValueError, "skip[0]");
    expectError(() => table.rowNumber(-1), ValueError, "position");
  });
});

describe("a large file", () => {
  const count = 60_000;
  const noteOf = (i) => (i % 7 ? `é${i}` : `a,\n"${i}"`);
  const rowOf = (i) => `${i},${i % 1000 === 999 ? "" : i / 8},"${noteOf(i).replaceAll('"', '""')}"\r`;
  const text = `n,v,note\r\n${lines(count, rowOf)}End of recording\r\n`;

  test("is read alike wherever its slices end", async () => {
    const kept = Array.from({ length: count }, (_, i) => i).filter((i) => i % 1000 !== 999);
    for (let shift = 0; shift < 30; shift++) {
      const table = await read(`#${"-".repeat(shift)}\n${text}`);
      const { data, missingRows } = table.select(["n", "v"], { missing: "drop" });
      expect(data.join()).toBe(kept.flatMap((i) => [i, i / 8]).join());
      expect(table.text("note", { skip: missingRows }).join("|")).toBe(kept.map(noteOf).join("|"));
      expect(table.rowNumber(count - 1)).toBe(count + 2);
    }
  });

  test("may have rows that are longer than a slice", async () => {
    const row = (cell) => Array.from({ length: 100_000 }, (_, i) => cell(i)).join();
    const file = `${row((i) => `c${i}`)}\n${lines(3, (r) => row((i) => (r + i) % 1000))}`;
    expect(await select(file, ["c99998"])).toEqual([998, 999, 0]);
  });

  test("lets other tasks run, and notices if one takes its buffer", async () => {
    const { buffer } = new Uint8Array(Buffer.from(text));
    const reading = readCsv(buffer);
    setImmediate(() => structuredClone(buffer, { transfer: [buffer] }));
    await expect(reading).rejects.toThrow("detached");
  });
});
