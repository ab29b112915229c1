import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { build, createServer } from "vite";
import { beforeAll, describe, expect, test } from "vitest";
import { findBrowser, launchBrowser } from "../../scripts/browsers.js";
import { serve } from "../../scripts/serve.js";

const axe = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const patiently = { timeout: 90_000, interval: 100 };

describe.runIf(findBrowser("chromium"))("the demo", () => {
  let browser;
  let folder;
  let dev;
  let site;
  beforeAll(async () => {
    folder = mkdtempSync(path.join(tmpdir(), "modenet-site-"));
    await build({ root: "web", logLevel: "error", build: { outDir: path.join(folder, "some/where") } });
    const host = await serve(folder);
    site = `${host.url}/some/where/`;
    const server = await (
      await createServer({ root: "web", logLevel: "error", server: { host: "127.0.0.1" } })
    ).listen();
    [dev] = server.resolvedUrls.local;
    browser = await launchBrowser("chromium");
    return async () => {
      await Promise.all([browser.close(), server.close(), host.close()]);
      rmSync(folder, { recursive: true });
    };
  });

  async function open(url, { onTestFinished }) {
    const page = await browser.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.setViewport({ width: 1280, height: 1000 });
    await (await page.createCDPSession()).send("Browser.setDownloadBehavior", {
      behavior: "allow",
      downloadPath: folder,
    });
    await page.goto(url);
    const text = (id) => page.$eval(`#${id}`, (element) => element.textContent);
    return {
      page,
      text,
      number: async (id) => Number.parseFloat((await text(id)).replaceAll(",", "")),
      until: (id, expected) => expect.poll(() => text(id), patiently).toMatch(expected),
      press: (name) => page.locator(`::-p-aria([name="${name}"][role="button"])`).click(),
      picture: (selector) => page.$eval(selector, (canvas) => canvas.toDataURL()),
      async drag(selector, points) {
        const element = await page.$(selector);
        await element.scrollIntoView();
        const { x, y, width, height } = await element.boundingBox();
        for (const [i, [across, down]] of points.entries()) {
          await page.mouse.move(x + across * width, y + down * height, { steps: 5 });
          if (i === 0) await page.mouse.down();
        }
        await page.mouse.up();
      },
      async downloaded(name) {
        const file = path.join(folder, name);
        await expect.poll(() => statSync(file, { throwIfNoEntry: false })?.size ?? 0, patiently).toBeGreaterThan(1000);
        return file;
      },
    };
  }

  async function expectAccessible(page) {
    await page.evaluate(axe);
    for (const [value, width] of [
      ["light", 1280],
      ["dark", 375],
    ]) {
      await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
      await page.setViewport({ width, height: 800 });
      const { violations } = await page.evaluate("axe.run()");
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
      await expect.poll(() => page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width);
    }
  }

  test("trains on MNIST, reads a drawing, learns a correction, and loads what it saved", async (context) => {
    const { page, text, number, until, press, drag, downloaded } = await open(dev, context);
    await press("Train");
    await until("digits-status", "Done");
    expect(await number("accuracy")).toBeGreaterThan(97);
    expect(await number("threads")).toBeGreaterThan(1);
    expect(await page.$$("#layers canvas[role=img]")).toHaveLength(12);

    // A small seven in a corner.
    await drag("#pad", [
      [0.06, 0.06],
      [0.24, 0.06],
      [0.12, 0.32],
    ]);
    await until("guess", "7");
    await page.click("#guesses button:nth-child(2)");
    await until("guess", "1");
    expect(await number("accuracy")).toBeGreaterThan(96);

    const cell = await page.$("#confusion button");
    const [, count, actual, guessed] = (await cell.evaluate((button) => button.ariaLabel)).match(
      /(\d+) of (\d) read as (\d)/,
    );
    await cell.click();
    await until("mistakes", `${actual} read as ${guessed}`);
    expect(await page.$$("#mistakes canvas")).toHaveLength(Number(count));

    const accuracy = await text("accuracy");
    await press("Download ONNX");
    await downloaded("digits.onnx");
    await press("Download model");
    const saved = await downloaded("digits.safetensors");
    await expectAccessible(page);
    await page.reload();
    await (await page.waitForSelector("#digits-load")).uploadFile(path.join(folder, "digits.onnx"));
    await until("error", "wrong file");
    await (await page.$("#digits-load")).uploadFile(saved);
    await until("accuracy", accuracy);
  });

  test("the built site works by keyboard under a sub-path with no headers, with settings from the URL", async (context) => {
    const { page, text, number, until, press } = await open(
      `${site}?preset=paper&depth=5&rule=kaczmarz&epochs=50&seed=oops`,
      context,
    );
    await until("digits-status", "Ready");
    expect(await text("digits-code")).toContain("depth: 5, seed: 1");
    await page.focus("#train");
    await page.keyboard.press("Enter");
    await until("weights", "7,840");
    expect([await text("threads"), await text("digits-note")]).toEqual([
      "1",
      expect.stringContaining("80% for 5 layers"),
    ]);
    await press("Stop");
    await until("digits-status", "Stopped");

    await page.select("[name=preset]", "fast");
    expect(page.url()).toContain("preset=fast&depth=2");
    await press("Train");
    await until("digits-status", "Done");
    expect(await number("accuracy")).toBeGreaterThan(97);
    expect(await page.$$("#loss-chart li")).toHaveLength(2);
  });

  test("explores a parameter-varying model, and the paper's procedure beside it", async (context) => {
    const { page, number, until, drag, picture } = await open(`${dev}#varying`, context);
    await until("varying-status", "Done");
    const [error, size, curve] = [
      await number("study-error"),
      await number("study-size"),
      await picture("#curve-chart canvas"),
    ];
    expect(error).toBeLessThan(1);
    await drag("#plane .u-over", [
      [0.5, 0.5],
      [0.1, 0.2],
    ]);
    await expect.poll(() => picture("#curve-chart canvas")).not.toBe(curve);
    expect(Number(new URL(page.url()).searchParams.get("battery-p0"))).toBeCloseTo(-14, 0);

    await page.focus("#ranks input");
    await page.keyboard.press("Home");
    await expect.poll(() => number("study-size"), patiently).toBeLessThan(size);
    expect(await number("study-error")).toBeGreaterThan(10 * error);
    await expectAccessible(page);

    await page.select("[name=system]", "oscillator");
    await until("point", "Stiffness");
    await until("varying-status", "Done");
    expect(await number("study-error")).toBeLessThan(2);
    await page.select("[name=method]", "independent");
    await expect.poll(() => number("study-error"), patiently).toBeGreaterThan(20);
  });

  test("fits a visitor's CSV, whose names stay text", async (context) => {
    const { page, text, number, until, press, downloaded } = await open(`${site}#varying`, context);
    const rows = [0, 1, 2, 3].flatMap((a) =>
      [1, 2, 3].flatMap((b) =>
        Array.from({ length: 12 }, (_, x) => [a, b, x, b * Math.tanh(x / 4 - a / 3) + x / 97].join(";")),
      ),
    );
    const file = path.join(folder, "<u>.csv");
    const upload = async (lines) => {
      writeFileSync(file, ["Bench test", "<img src=x>;load;x;<b>y</b>", ...lines].join("\r\n").replaceAll(".", ","));
      await (await page.$("#csv")).uploadFile(file);
    };
    await until("varying-status", "Done");
    await upload(rows.with(5, "0;1;;2"));
    await until("file-name", "<u>.csv");
    await page.select("#role-list label:nth-child(2) select", "parameter");
    await page.select("#role-list label:nth-child(3) select", "input");
    await press("Fit");
    await until("error", 'Row 8, column "x" is empty');

    await page.$eval("#file-name", (name) => name.replaceChildren());
    await upload(rows);
    await until("file-name", "<u>.csv");
    await press("Fit");
    await until("point", "<img src=x>");
    await until("varying-status", "Done");
    expect(await number("study-error")).toBeLessThan(2);
    expect(await text("role-list")).toContain("<b>y</b>");
    expect(await page.$$("#varying-view :is(img, b, u)")).toEqual([]);
    await press("Download model");
    await downloaded("model.safetensors");
  });

  test("tracks a field, and recovers when the system changes", async (context) => {
    const { page, number, until, press, picture } = await open(`${dev}#tracking`, context);
    const smoothedError = () => expect.poll(() => number("smoothed-error"), { ...patiently, interval: 20 });
    await page.waitForSelector("#smoothed-error");
    await smoothedError().toBeLessThan(0.22);
    await press("Change the system");
    await smoothedError().toBeGreaterThan(0.28);
    await smoothedError().toBeLessThan(0.22);
    const before = await picture("#fields canvas");
    await expect.poll(() => picture("#fields canvas")).not.toBe(before);
    await press("Pause");
    await until("pause", "Play");
    await expectAccessible(page);
  });
});
