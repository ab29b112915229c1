import { beforeAll, describe, expect, test } from "vitest";
import { findBrowser, launchBrowser } from "../../scripts/browsers.js";
import { serve } from "../../scripts/serve.js";
import { buildWasmTargets } from "../../scripts/wasm.js";

// Each engine compiles relaxed SIMD in its own way.
describe.each(["chromium", "firefox"].filter(findBrowser))("in %s, the product kernel", (name) => {
  let page;
  beforeAll(async () => {
    buildWasmTargets("sweep-simd128", "sweep-relaxed");
    const host = await serve("build/wasm/tests/wasm");
    const browser = await launchBrowser(name);
    page = await browser.newPage();
    await page.goto(`${host.url}/blank`);
    return () => Promise.all([browser.close(), host.close()]);
  });

  test.each(["simd128", "relaxed"])("of the %s build matches a naive one around every tile", async (simd) => {
    // The function is given as text, because Vitest would rewrite its import.
    const [passed, cases] = await page.evaluate(`(async () => {
      const sweep = await (await import("/sweep-${simd}.js")).default();
      return [sweep._countPassed(), sweep._countCases()];
    })()`);
    expect(cases).toBeGreaterThan(10_000);
    expect(passed).toBe(cases);
  });
});
