import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { findBrowser } from "../../../scripts/browsers.js";
import { seven } from "./samples.js";
import { phone, serveDemo } from "./visitor.js";

describe.runIf(findBrowser("chromium"))("Digits, on the development server", () => {
  const visit = serveDemo({ isDev: true });

  async function train({ press, until }, run) {
    await press("Train");
    await until(`#runs tbody tr:nth-child(${run})`, /Done$/);
  }

  test("trains, reads a drawing, learns a correction, and loads what it saved", async (context) => {
    const visitor = await visit("", context);
    const { page, text, texts, number, until, press, drag, upload, downloaded, runSnippet } = visitor;
    await train(visitor, 1);
    const trained = await number("#accuracy");
    expect(trained).toBeGreaterThan(97);
    expect(await number("#threads")).toBeGreaterThan(1);
    await until("#layers", "A mixes rows");

    await drag("#pad", seven);
    await until("#guess", "7");
    await page.click("#guesses button:nth-child(2)");
    await until("#guess", "1");
    expect(await number("#accuracy")).toBeGreaterThan(trained - 1);

    const accuracy = await text("#accuracy");
    await press("Download ONNX");
    const onnx = await downloaded("digits.onnx");
    expect(await runSnippet("digits.safetensors")).toMatch(/^\d$/);
    await visitor.expectAccessible();

    await upload("#digits-load", onnx);
    await until("[role=alert]", "wrong file");
    await upload("#digits-load", "mine.safetensors", readFileSync(await downloaded("digits.safetensors")));
    await until("#digits-note", "mine.safetensors");
    expect(await texts(":is(#accuracy, #elapsed, #speed, [role=alert])")).toEqual([accuracy, "–", "–"]);
    await until("#guess", "1");
  });

  test("shows nothing of the last network during a run, and gives each run a row", async (context) => {
    const visitor = await visit("", context);
    const { page, text, texts, until, press, canPress, choose } = visitor;
    await train(visitor, 1);
    await until("#guess", "7");
    const first = await text("#accuracy");

    await choose("preset", "accurate");
    await visitor.type("[name=epochs]", "50");
    await press("Train");
    await until("#weights", "14,242");
    expect([await text("#guess"), await texts("#confusion"), await texts("#layers")]).toEqual(["–", [], []]);
    expect([await canPress("Download model"), await page.$$("#guesses [aria-disabled=false]")]).toEqual([false, []]);

    await press("Stop");
    await until("#digits-status", "Stopped");
    await until("#layers", /Windows.*Pooled/);
    expect(await texts("#runs tbody tr")).toEqual([
      expect.stringMatching(/^1\. Fast: 2 layers of 28×28, Adam, 1 epoch, seed 1.+%.+ s12,554Done$/),
      expect.stringMatching(/^2\. Accurate: windows, Adam, 50 epochs, seed 1.+%.+ s14,242Stopped$/),
    ]);
    await page.click("#runs input");
    await until("#layers", "A mixes rows");
    expect(await text("#accuracy")).toBe(first);
  });

  test("reads each mistake on the pad as the table says that it does", async (context) => {
    const visitor = await visit("", context);
    const { page, until, press } = visitor;
    await train(visitor, 1);
    const label = await page.$eval("#confusion [aria-pressed=true]", ({ ariaLabel }) => ariaLabel);
    const [, count, actual, guessed] = label.match(/(\d+) of (\d) read as (\d)/);
    await until("#mistakes", `${actual} read as ${guessed}`);
    await expect.poll(async () => (await page.$$("#mistakes button")).length).toBe(Math.min(count, 24));
    for (const thumbnail of await page.$$("#mistakes button")) {
      await press("Clear");
      await until("#guess", "–");
      await thumbnail.click();
      await until("#guess", /\d/);
      expect(await visitor.text("#guess")).toBe(guessed);
    }
  });

  test.for(["preset=paper", "rule=kaczmarz"])(
    "a correction costs little with %s, and can be undone",
    async (query, context) => {
      const visitor = await visit(`?${query}`, context);
      const { page, number, until, press } = visitor;
      await train(visitor, 1);
      await until("#guess", "7");
      const trained = await number("#accuracy");
      await page.click("#guesses button:nth-child(4)");
      await until("#runs", "1 correction");
      await until("#guess", "3");
      expect(await number("#accuracy")).toBeGreaterThan(trained - 1);
      await press("Undo the correction");
      await until("#guess", "7");
      expect(await number("#accuracy")).toBe(trained);
    },
  );

  test("Example waits for the download, and a download that failed is tried again", async (context) => {
    let answer;
    const answered = new Promise((resolve) => {
      answer = resolve;
    });
    let isDown = true;
    async function prepare(page) {
      await page.setRequestInterception(true);
      page.on("request", async (request) => {
        if (!request.url().includes("mnist/")) return request.continue();
        if (isDown) return request.respond({ status: 503 });
        await answered;
        await request.continue();
      });
    }
    const { page, texts, until, press } = await visit("", context, { prepare });
    await until("[role=alert]", "the server answered 503");
    isDown = false;
    await press("Example");
    expect(await page.$("#pad canvas")).toBeNull();
    answer();
    await page.waitForSelector("#pad canvas");
    expect(await texts("[role=alert]")).toEqual([]);
  });

  test("on a phone, a second finger draws nothing, and results are near their controls", async (context) => {
    const { page, locate, seesTogether } = await visit("", context, { viewport: phone });
    const [start, end, far] = await locate("#pad", [
      [0.2, 0.2],
      [0.2, 0.8],
      [0.9, 0.5],
    ]);
    const finger = await page.touchscreen.touchStart(...start);
    const second = await page.touchscreen.touchStart(...far);
    await second.move(far[0], far[1] + 20);
    await finger.move(...end);
    await second.end();
    await finger.end();
    const box = await page.$eval("#pad path", (path) => [path.getBBox().width, path.getBBox().height]);
    expect(box).toEqual([0, expect.closeTo(0.6 * 280, -1)]);
    expect(await seesTogether("[type=submit]", "#accuracy", "#guesses")).toBe(true);
  });
});
