import { findProgram } from "./process.js";

/** @typedef {"chromium" | "firefox"} BrowserName */

/** @param {BrowserName} name */
export function findBrowser(name) {
  return name === "firefox"
    ? (process.env.MODENET_FIREFOX ?? findProgram("firefox", "firefox-esr"))
    : (process.env.MODENET_CHROMIUM ?? findProgram("chromium", "chromium-browser", "google-chrome"));
}

/** @param {BrowserName} name */
export async function launchBrowser(name) {
  const executablePath = findBrowser(name);
  if (!executablePath) throw new Error(`There is no ${name} on PATH.`);
  const { launch } = await import("puppeteer-core");
  const common = { executablePath, protocolTimeout: 900_000 };
  if (name === "firefox") return launch({ ...common, browser: "firefox" });
  // Chromium refuses to start its sandbox as root.
  const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  return launch({ ...common, args: ["--disable-gpu", "--disable-quic", "--disable-component-update", ...sandbox] });
}
