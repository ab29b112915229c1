import { readFileSync } from "node:fs";
import { init, VaryingModel } from "modenet";
import { describe, expect, test } from "vitest";
import { findBrowser } from "../../../scripts/browsers.js";
import { combinations, times } from "../../js/support.js";
import { csvOf, sweeps, tank } from "./samples.js";
import { serveDemo } from "./visitor.js";

const names = ["a", "b", "x", "y"];

describe.runIf(findBrowser("chromium"))("a visitor's file in the demo", () => {
  const visit = serveDemo();
  const typedValues = (page) => page.$$eval("#point [type=number]", (all) => all.map(({ value }) => Number(value)));

  async function expectSnippetsToAgree({ runSnippet }, stem) {
    const printed = [];
    for (const format of ["safetensors", "onnx", "h"]) printed.push(Number(await runSnippet(`${stem}.${format}`)));
    expect(printed).toEqual(times(3, () => expect.closeTo(printed[0], 3)));
    return printed[0];
  }

  test("is fitted as it is, with its gaps counted and outliers marked, and its names stay text", async (context) => {
    const visitor = await visit("#varying", context);
    const { page, text, number, until, upload, downloaded } = visitor;
    const rows = sweeps();
    [rows[5][2], rows[9][3], rows[104][3]] = ["", "overload", -9999];
    const own = ["<img src=x>", "load */", "x\\", "<b>y</b>"];
    await upload("#csv", "<u>2 runs.csv", `Bench test\n${csvOf(own, rows, ";").replaceAll(".", ",")}`);
    await until("#notes", "<u>2 runs.csv");
    await until("#curve-chart", "95% intervalModelMeasured hereOutliers");
    expect(await text("#notes")).toMatch(/2 rows \(8, 12\).*outliers: 1 row \(row 107\)/);
    expect(await text("#roles")).toContain("<b>y</b>");
    expect(await page.$$("#varying-view :is(img, b, u)")).toEqual([]);
    expect(await typedValues(page)).toEqual([2, 2, 6.5]);

    expect(await expectSnippetsToAgree(visitor, "u_2_runs")).toBeCloseTo(2 * Math.tanh(6.5 / 4 - 2 / 3), 1);
    await init({ threads: 1 });
    const model = VaryingModel.load(readFileSync(await downloaded("u_2_runs.safetensors")));
    expect(model.describe()).toMatchObject({ names: own.slice(0, 2), inputNames: [own[2]], outputNames: [own[3]] });
    expect(await number("#study-error")).toBe(Number((100 * model.report.heldOutError).toPrecision(2)));
    await visitor.expectAccessible();
  });

  test("never stands over another's results, ranks or point", async (context) => {
    const { page, texts, until, upload, choose, type, press } = await visit("#varying", context);
    await until("#notes", "Battery");
    await upload("#csv", "words.csv", "a,b\nc,d\n");
    await until("[role=alert]", "no rows of numbers");
    expect(await texts("#study")).toEqual([]);

    const flawed = sweeps().map((row, i) => [...row, i === 7 ? "about 3" : i % 5]);
    await upload("#csv", "flawed.csv", csvOf([...names, "z"], flawed));
    await until("[role=alert]", 'Row 9, column "z"');
    await until("#varying-status", "Check the columns");
    await press("Fit");
    await until("#notes", "flawed.csv");

    await upload("#csv", "first.csv", csvOf(names, sweeps()));
    await until("#notes", "first.csv");
    await type("#point [type=number]", "3.25");
    await until("#point-note", "nearest measurements are at a 3.");
    await page.focus("#layer-0 input");
    await page.keyboard.press("Home");
    await until("#layer-0 .slider", "a1 of");

    await upload("#csv", "second.csv", csvOf(names, sweeps(2)));
    await until("#notes", "second.csv");
    expect(await typedValues(page)).toEqual([2, 2, 6.5]);
    expect((await texts("#layer-0 .slider"))[0]).toMatch(/(\d) of \1/);
    await type("#point [type=number]", "3.25");
    await press("Go there");
    await until("#curve-chart", "Measured here");
    expect(await typedValues(page)).toEqual([3, 2, 6.5]);

    await choose("role-3", "ignore");
    await until("#varying-status", "Choose at least one column as an output");
    expect(await texts("#study")).toEqual([]);
    await page.reload();
    await until("#varying-status", "Waiting for a file");
  });

  test("can be dropped, and with two inputs either can be the x axis", async (context) => {
    const { page, texts, choose } = await visit("?system=file#varying", context);
    const rows = combinations([[0, 10, 20, 30], times(8, (u) => u), times(9, (v) => v)]);
    const csv = csvOf(
      ["heat", "u", "v", "y"],
      rows.map(([heat, u, v]) => [heat, u, v, v * Math.sin(u / 3 + heat / 30)]),
    );
    await page.$eval(
      ".drop-area",
      (area, csv) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([csv], "two.csv"));
        area.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
      },
      csv,
    );
    await choose("role-1", "input");
    await page.waitForSelector("#curve-chart [aria-label='y against u']");
    const sliders = await page.$$("#point [type=number]");
    for (const [i, typed] of ["15", "3.5", "4.5"].entries()) await sliders[i].asLocator().fill(typed);
    const prediction = async () => Number((await texts("#point-note"))[0].match(/y is (\S+)/)[1]);
    await expect.poll(prediction).toBeCloseTo(4.5 * Math.sin(3.5 / 3 + 0.5), 1);
    await choose("across", "1");
    await page.waitForSelector("#curve-chart [aria-label='y against v']");
    expect(await prediction()).toBeCloseTo(4.5 * Math.sin(3.5 / 3 + 0.5), 1);
  });

  test("that can be read in several ways raises a question for each", async (context) => {
    const { page, text, until, upload, choose } = await visit("?system=file#varying", context);
    const rows = sweeps().map((row) => row.with(3, (row[3] + 5).toFixed(3).replace(".", ",")));
    await upload("#csv", "old.csv", Buffer.from(csvOf(names.with(0, "T (°C)"), rows, ";"), "latin1"));
    await until("#question", /^Line 1 is not UTF-8 text after "T \("\.$/);
    await choose("encoding", "windows-1252");
    await until("#question", /could be a decimal or a number in thousands\.$/);
    await choose("decimal", ",");
    await until("#point", "T (°C)");
    expect(await text("#question")).toBe("");

    await upload("#csv", "counts.csv", csvOf([0, 1, 2, 3], sweeps()));
    await until("#question", /could hold names or data\.$/);
    expect(await page.$("[name=encoding]")).toBeNull();
    await choose("header", "row 1");
    await until("h3", "counts.csv: 210 rows");
  });

  test("of a time series gets a dynamic model, which runs free beside the linear one", async (context) => {
    const visitor = await visit("?system=file#varying", context);
    const { text, number, value, until, upload } = visitor;
    const rows = tank();
    [rows[77][1], rows[450][2]] = ["", -9999];
    const stamped = rows.map(([time, ...rest]) => [new Date(1.8e12 + 2000 * time).toISOString(), ...rest, "ok"]);
    await upload("#csv", "tank.csv", csvOf(["when", "inflow", "level", "note"], stamped));
    await until("#run-chart", "MeasuredLinear modelModelOutliers");
    expect([await value("kind"), await value("role-0")]).toEqual(["series", "time"]);
    expect(await text("[name=role-3]")).toBe("Not used: not numbers");
    expect(await text("#notes")).toMatch(/1 row \(row 79\).*outliers: .*452/);
    expect(await number("#study-error")).toBeLessThan((await number("#study-linear")) / 2);
    await expectSnippetsToAgree(visitor, "tank");
    await visitor.expectAccessible();
  });
});
