import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { build, createServer } from "vite";
import { beforeAll, expect } from "vitest";
import { launchBrowser } from "../../../scripts/browsers.js";
import { serve } from "../../../scripts/serve.js";
import { cCompiler } from "../../../scripts/toolchain.js";

const axe = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
export const patiently = { timeout: 90_000, interval: 50 };
export const phone = { width: 375, height: 740, hasTouch: true };
const shownView = "main > section:not([hidden])";

/** What a visitor can do on a page. Selectors look only in the view that is shown. */
function visitorOf(page, folder) {
  const within = (selector) => `${shownView} ${selector}`;
  const texts = (selector) => page.$$eval(within(selector), (all) => all.map(({ textContent }) => textContent));
  const text = async (selector) => (await texts(selector)).join("\n");
  const button = (name) => page.locator(`${shownView} ::-p-xpath(.//button[.="${name}" or @aria-label="${name}"])`);
  const isUsable = (element) => !element.disabled && element.ariaDisabled !== "true";

  const visitor = {
    page,
    texts,
    text,
    number: async (selector) => Number.parseFloat((await text(selector)).replaceAll(",", "")),
    value: (name) => page.$eval(within(`[name="${name}"]`), ({ value }) => value),
    until: (selector, expected) => expect.poll(() => text(selector), patiently).toMatch(expected),
    untilAddress: (expected) => expect.poll(() => page.evaluate("location.href")).toMatch(expected),
    press: (name) => button(name).filter(isUsable).click(),
    canPress: (name) => button(name).map(isUsable).wait(),
    choose: async (name, value) => (await page.waitForSelector(within(`select[name="${name}"]`))).select(value),
    goTo: (view) => page.click(`nav a[href$="#${view}"]`),
    picture: async (selector) =>
      (await page.waitForSelector(within(selector))).evaluate((canvas) => canvas.toDataURL()),

    async type(selector, typed) {
      await page.locator(within(selector)).click({ count: 3 });
      await page.keyboard.type(typed);
    },

    /** Places are shares of the element's width and height. */
    async locate(selector, places) {
      const element = await page.waitForSelector(within(selector));
      await element.scrollIntoView();
      const { x, y, width, height } = await element.boundingBox();
      return places.map(([across, down]) => [x + across * width, y + down * height]);
    },

    async drag(selector, places) {
      for (const [i, [x, y]] of (await visitor.locate(selector, places)).entries()) {
        await page.mouse.move(x, y, { steps: places.length > 10 ? 1 : 4 });
        if (i === 0) await page.mouse.down();
      }
      await page.mouse.up();
    },

    /** Without `content`, `name` is the path of a file that exists. */
    async upload(selector, name, content) {
      const file = path.resolve(folder, name);
      if (content !== undefined) writeFileSync(file, content);
      await (await page.waitForSelector(within(selector))).uploadFile(file);
    },

    async downloaded(name) {
      const file = path.join(folder, name);
      await expect.poll(() => statSync(file, { throwIfNoEntry: false })?.size ?? 0, patiently).toBeGreaterThan(100);
      return file;
    },

    /** Downloads a file, and gives the last line that the page's snippet for it prints. */
    async runSnippet(name) {
      const format = path.extname(name).slice(1);
      await visitor.press(`Download ${{ safetensors: "model", onnx: "ONNX", h: "C" }[format]}`);
      await visitor.downloaded(name);
      const code = await text(`[data-format="${format}"] code`);
      const lastLine = (...command) =>
        execFileSync(...command)
          .toString()
          .trim()
          .split("\n")
          .at(-1);
      if (format === "h") {
        execFileSync(cCompiler(), "-std=c99 -Wall -Werror -I. -x c - -lm -o snippet".split(" "), {
          cwd: folder,
          input: code,
        });
        return lastLine(path.join(folder, "snippet"));
      }
      const host = `import { readFileSync } from "node:fs";
        import { env } from "onnxruntime-web";
        env.wasm.numThreads = 1;
        const fetch = async (name) => new Response(readFileSync(${JSON.stringify(folder)} + "/" + name));`;
      const program = `${host}\n${code.replace("await init()", "await init({ threads: 1 })")}`;
      return lastLine(process.execPath, ["--input-type=module"], { input: program, env: { NO_COLOR: "1" } });
    },

    async expectAccessible() {
      await page.evaluate(axe);
      for (const [value, width] of [
        ["light", 1280],
        ["dark", phone.width],
      ]) {
        await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
        await page.setViewport({ width, height: 800 });
        const { violations } = await page.evaluate("axe.run()");
        const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
        expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
        await expect.poll(() => page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width);
      }
    },

    /** Whether all of these are on the screen together, once the first has been scrolled to. */
    async seesTogether(...selectors) {
      for (const selector of selectors) await page.waitForSelector(within(selector));
      return page.evaluate((all) => {
        const boxes = all.map((selector) => document.querySelector(selector).getBoundingClientRect());
        return Math.max(...boxes.map(({ bottom }) => bottom)) - Math.min(...boxes.map(({ top }) => top)) <= innerHeight;
      }, selectors.map(within));
    },
  };
  return visitor;
}

/**
 * Serves the demo for a suite, and gives a function that opens it as a new visitor. By default it is the built site, under
 * a sub-path and without the headers that threads need. With `isDev` it is Vite's server, which sends them.
 */
export function serveDemo({ browser: name = "chromium", isDev = false } = {}) {
  let browser;
  let base;
  let root;
  beforeAll(async () => {
    root = mkdtempSync(path.join(tmpdir(), "modenet-site-"));
    let server;
    if (isDev) {
      server = await (await createServer({ root: "web", logLevel: "error", server: { host: "127.0.0.1" } })).listen();
      [base] = server.resolvedUrls.local;
    } else {
      await build({ root: "web", logLevel: "error", build: { outDir: path.join(root, "some/where") } });
      server = await serve(root);
      base = `${server.url}/some/where/`;
    }
    browser = await launchBrowser(name);
    return async () => {
      await Promise.all([browser.close(), server.close()]);
      rmSync(root, { recursive: true });
    };
  });

  return async (address, { onTestFinished }, { viewport = { width: 1280, height: 1000 }, prepare } = {}) => {
    const folder = mkdtempSync(path.join(root, "files-"));
    const downloads = { downloadBehavior: { policy: "allow", downloadPath: folder } };
    const context = await browser.createBrowserContext(name === "chromium" ? downloads : {});
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.setViewport(viewport);
    await prepare?.(page);
    await page.goto(base + address);
    return visitorOf(page, folder);
  };
}
