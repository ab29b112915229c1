import { describe, expect, test } from "vitest";
import { findBrowser } from "../../../scripts/browsers.js";
import { csvOf, seven, sweeps, tank, tick } from "./samples.js";
import { patiently, serveDemo } from "./visitor.js";

describe.runIf(findBrowser("firefox"))("the demo in Firefox", () => {
  const visit = serveDemo({ browser: "firefox" });

  test("Digits trains, and reads a drawing", async (context) => {
    const { number, until, press, drag } = await visit("", context);
    await press("Train");
    await until("#digits-status", "Done");
    expect(await number("#accuracy")).toBeGreaterThan(97);
    await until("#guess", "7");
    await press("Clear");
    await until("#guess", "–");
    await drag("#pad", seven);
    await until("#guess", "7");
  });

  test("Teach reads a drawing, also after a reload", async (context) => {
    const { page, until, press, drag } = await visit("#teach", context);
    await press("Load the simulated starter set");
    await until("#gestures", "circle");
    await page.reload();
    await drag("#gesture-pad", tick);
    await until("#recognised", "tick");
  });

  test("fits the battery, a table and a time series", async (context) => {
    const { number, until, untilAddress, drag, upload } = await visit("#varying", context);
    await until("#notes", "Battery");
    expect(await number("#study-error")).toBeLessThan(1);
    await drag("#plane .u-over", [[0.5, 0.4]]);
    await untilAddress("at=10,64");
    await upload("#csv", "sweeps.csv", csvOf(["a", "b", "x", "y"], sweeps()));
    await until("#curve-chart", "Measured here");
    expect(await number("#study-error")).toBeLessThan(5);
    await upload("#csv", "tank.csv", csvOf(["time", "inflow", "level"], tank()));
    await until("#run-chart", "Linear model");
    expect(await number("#study-error")).toBeLessThan(await number("#study-linear"));
  });

  test("tracks a field, and comes back to it", async (context) => {
    const { page, number, until, goTo } = await visit("#tracking", context);
    await expect.poll(() => number("#smoothed-error"), patiently).toBeLessThan(0.22);
    await goTo("teach");
    await until("h2", "gestures");
    await page.evaluate("history.back()");
    await until("h2", "every frame");
  });
});
