import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { json } from "node:stream/consumers";
import { createProfile, launch } from "@puppeteer/browsers";
import { findBrowser, launchBrowser } from "../../scripts/browsers.js";

// Each opens a page in a new browser, and returns a function that closes it.
const openers = {
  async chromium(url) {
    const browser = await launchBrowser("chromium");
    await (await browser.newPage()).goto(url);
    return () => browser.close();
  },
  // Without a driver: under WebDriver BiDi, about one `new Worker` in fifty inside a worker never returns.
  async firefox(url) {
    const profile = mkdtempSync(path.join(tmpdir(), "modenet-firefox-"));
    await createProfile("firefox", { path: profile, preferences: {} });
    const args = ["--headless", "--no-remote", "--profile", profile, url];
    const browser = launch({ executablePath: findBrowser("firefox"), args, env: process.env });
    return async () => {
      await browser.close();
      rmSync(profile, { recursive: true, maxRetries: 5 });
    };
  },
};

/** Visits a page, and returns what it passes to `report` of app/report.js. */
export async function outcomeIn(browserName, url) {
  const inbox = createServer().listen(0, "127.0.0.1");
  await once(inbox, "listening");
  const posted = once(inbox, "request", { signal: AbortSignal.timeout(120_000) });
  const close = await openers[browserName](`${url}#http://127.0.0.1:${inbox.address().port}`);
  try {
    return await json((await posted)[0]);
  } finally {
    await close();
    inbox.close();
  }
}
