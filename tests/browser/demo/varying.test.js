import { readFileSync } from "node:fs";
import { init, VaryingModel } from "modenet";
import { describe, expect, test } from "vitest";
import { findBrowser } from "../../../scripts/browsers.js";
import { patiently, phone, serveDemo } from "./visitor.js";

describe.runIf(findBrowser("chromium"))("the demo's simulated systems", () => {
  const visit = serveDemo();

  test("the curve follows the point, and the singular values follow the ranks", async (context) => {
    const { page, number, texts, until, drag, picture, expectAccessible } = await visit("#varying", context);
    await until("#varying-status", "Done");
    const [error, size] = [await number("#study-error"), await number("#study-size")];
    const [curve, spectrum] = [await picture("#curve-chart canvas"), await picture("#layer-1 canvas")];
    expect(error).toBeLessThan(1);
    await drag("#plane .u-over", [
      [0.5, 0.5],
      [0.1, 0.2],
    ]);
    await expect.poll(() => picture("#curve-chart canvas")).not.toBe(curve);

    const functions = () => texts("#layer-1 > :last-child > .chart:first-child li");
    const [, rank] = (await texts("#layer-1 .slider"))[0].match(/(\d) of/);
    expect(await functions()).toHaveLength(Number(rank));
    await page.focus("#layer-1 input");
    await page.keyboard.press("Home");
    await expect.poll(functions, patiently).toEqual(["w1"]);
    expect(await picture("#layer-1 canvas")).not.toBe(spectrum);
    expect(await number("#study-size")).toBeLessThan(size);
    await page.focus("#layer-0 input");
    await page.keyboard.press("Home");
    await expect.poll(() => number("#study-error"), patiently).toBeGreaterThan(10 * error);
    await expectAccessible();
  });

  test("a download is the model on screen, however soon after a change of ranks", async (context) => {
    const { page, number, press, downloaded } = await visit("#varying", context);
    await page.waitForSelector("#layer-0 input");
    const size = await number("#study-size");
    const couldDownload = await page.$eval("#layer-0 input", async (slider) => {
      slider.value = 1;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      // The page is drawn again in a microtask, before any click could come.
      await undefined;
      await undefined;
      return [...document.querySelectorAll("button:enabled")].some(({ textContent }) => /Download/.test(textContent));
    });
    expect(couldDownload).toBe(false);
    await press("Download model");
    await init({ threads: 1 });
    const model = VaryingModel.load(readFileSync(await downloaded("battery.safetensors")));
    expect([model.ranks[0][0], model.parameterCount]).toEqual([1, await number("#study-size")]);
    expect(model.parameterCount).toBeLessThan(size);
  });

  test("a stopped fit leaves nothing of the last one, says that it was stopped, and starts again", async (context) => {
    const { page, texts, number, until, press, choose } = await visit("#varying", context);
    await until("#varying-status", "Done");
    /** Presses Stop in the page itself, as soon as the status matches. */
    const stopAt = (status) =>
      page.waitForFunction(
        (status) => {
          if (!document.getElementById("varying-status").textContent.startsWith(status)) return false;
          document.querySelector("#varying-view .actions [type=button]").click();
          return true;
        },
        { polling: "mutation", timeout: patiently.timeout },
        status,
      );
    await Promise.all([stopAt("Fitting"), choose("system", "oscillator")]);
    await until("#varying-status", /^Stopped$/);
    expect([await texts("#study"), await texts("[data-format]")]).toEqual([[], []]);

    await Promise.all([stopAt("Trying"), press("Fit")]);
    await until("#varying-status", "Stopped before all smaller ranks");
    await until("#notes", "Nonlinear oscillator (simulated), joint fit");
    expect(await number("#study-error")).toBeLessThan(2);
  });

  test("the paper's procedure is right at the dots and wrong between them, and the page says why", async (context) => {
    const { page, number, until, drag, choose } = await visit("?ranks=1,1,1,1#varying", context);
    await choose("method", "independent");
    await until("#notes", "trained on its own");
    expect(await number("#study-error")).toBeGreaterThan(20);
    expect(await number("#study-training")).toBeLessThan(0.1);

    // Near enough to the dot at 10 °C and 64% to snap to it.
    await drag("#plane .u-over", [[0.505, 0.405]]);
    await until("#point-note", /is 0\.0\d+%/);
    const greenAt = (across, down) =>
      page.$eval(
        "#plane",
        (chart, across, down) => {
          const [canvas, over] = [chart.querySelector("canvas"), chart.querySelector(".u-over")];
          const [x, y] = [over.offsetLeft + across * over.offsetWidth, over.offsetTop + down * over.offsetHeight];
          return canvas.getContext("2d").getImageData(x, y, 1, 1).data[1];
        },
        across,
        down,
      );
    // The colour scale runs from a dark violet to yellow.
    await expect.poll(() => greenAt(2 / 6, 1 / 5)).toBeLessThan(100);
    expect(await greenAt(2.5 / 6, 1.5 / 5)).toBeGreaterThan(180);
  });

  test("on a phone, each result is on the screen with its control", async (context) => {
    const { seesTogether } = await visit("#varying", context, { viewport: phone });
    expect(await seesTogether("#plane", "#curve-chart canvas")).toBe(true);
    expect(await seesTogether("#point", "#curve-chart")).toBe(true);
    expect(await seesTogether("#layer-0 .chart", "#layer-0 .slider", "#layer-0 .hint")).toBe(true);
  });
});
