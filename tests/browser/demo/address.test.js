import { describe, expect, test } from "vitest";
import { findBrowser } from "../../../scripts/browsers.js";
import { serveDemo } from "./visitor.js";

describe.runIf(findBrowser("chromium"))("the demo's address", () => {
  const visit = serveDemo();

  test("sets the form, which then works by keyboard", async (context) => {
    const { page, text, until, press } = await visit("?preset=paper&depth=5&epochs=50&seed=oops", context);
    await until("#digits-status", "Ready");
    expect(await text("#digits-code")).toMatch(/depth: 5, seed: 1.*epochs: 50, optimizer: "kaczmarz"/s);
    await page.focus("[type=submit]");
    await page.keyboard.press("Enter");
    await until("#weights", "7,840");
    expect([await text("#threads"), await text("#digits-note")]).toEqual(["1", expect.stringContaining("80% for 5")]);
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await until("#digits-status", "Stopped");
    await press("Train");
    await until("#digits-status", "Learning");
  });

  test("with a depth, it names a network of that depth", async (context) => {
    const { value, until, press } = await visit("?depth=7", context);
    await press("Train");
    // Each layer has A, B and a bias of 28 × 28, and the head takes those to ten classes.
    await until("#runs", new RegExp(`Custom: 7 layers.*${(7 * 3 * 784 + 7850).toLocaleString("en")}`));
    expect(await value("preset")).toBe("custom");
  });

  test("Back and Forward bring each view with its settings", async (context) => {
    const { page, value, until, untilAddress, choose, goTo, drag } = await visit("#tracking", context);
    await choose("rule", "plain");
    await goTo("varying");
    await drag("#plane .u-over", [[0.1, 0.3]]);
    await untilAddress(/\?at=-14[\d.]*,7[\d.,]+#varying$/);

    await page.goBack();
    await until("h2", "every frame");
    await untilAddress("?rule=plain#tracking");
    await page.goForward();
    await until("h2", "operating point");
    await page.goBack();
    await goTo("varying");
    await untilAddress(/\?at=-14.*#varying$/);

    await goTo("digits");
    await choose("preset", "paper");
    await goTo("teach");
    await goTo("digits");
    await choose("preset", "accurate");
    await untilAddress("preset=accurate");
    await page.goBack();
    await page.goBack();
    await untilAddress("preset=paper");
    await expect.poll(async () => [await value("preset"), await value("depth")]).toEqual(["paper", "3"]);
  });

  test("a link to a point and to ranks shows that model, and nonsense shows the default", async (context) => {
    const { page, texts, until } = await visit("?at=12.5,1e9&ranks=1,x,99,1&output=-1#varying", context);
    await until("#point-note", "error here");
    expect(await page.$$eval("#point [type=number]", (all) => all.map(({ value }) => value))).toEqual(["12.5", "47.8"]);
    const whole = expect.stringMatching(/(\d) of \1/);
    const one = expect.stringMatching(/1 of [2-9]/);
    expect(await texts("label.slider")).toEqual([one, whole, whole, one]);
  });
});
