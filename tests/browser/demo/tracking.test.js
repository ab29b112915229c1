import { describe, expect, test } from "vitest";
import { findBrowser } from "../../../scripts/browsers.js";
import { patiently, serveDemo } from "./visitor.js";

describe.runIf(findBrowser("chromium"))("online tracking", () => {
  const visit = serveDemo();

  test("recovers when the system changes", async (context) => {
    const { number, press, picture } = await visit("#tracking", context);
    const smoothedError = () => expect.poll(() => number("#smoothed-error"), { ...patiently, interval: 20 });
    await smoothedError().toBeLessThan(0.22);
    await press("Change the system");
    await smoothedError().toBeGreaterThan(0.28);
    await smoothedError().toBeLessThan(0.22);
    const before = await picture("#fields canvas");
    await expect.poll(() => picture("#fields canvas")).not.toBe(before);
  });

  test("shows the chosen rule's forecast while it is paused", async (context) => {
    const { page, until, press, picture, choose, expectAccessible } = await visit("#tracking", context);
    await expect.poll(() => page.$eval("#smoothed-error", ({ value }) => Number(value)), patiently).toBeLessThan(0.25);
    await press("Pause");
    await until("#pause", "Play");
    await expectAccessible();
    const pictures = () => Promise.all(["Truth", "Forecast"].map((name) => picture(`[aria-label=${name}]`)));
    const [truth, forecast] = await pictures();
    await choose("rule", "plain");
    await expect.poll(pictures).toEqual([truth, expect.not.stringContaining(forecast)]);
  });
});
