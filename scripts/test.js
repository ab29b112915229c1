import { findBrowser } from "./browsers.js";
import { testNatively } from "./native.js";
import { buildPackage } from "./package.js";
import { runDependency, stop } from "./process.js";

const missing = /** @type {const} */ (["chromium", "firefox"]).filter((name) => !findBrowser(name));
if (missing.length > 0 && process.env.CI) stop(`The browser tests need ${missing.join(" and ")} on PATH.`);

await buildPackage();
testNatively();
runDependency("vitest", ["run", ...process.argv.slice(2)]);
if (missing.length > 0) console.log(`Skipped the tests that need ${missing.join(" or ")}: not found on PATH.`);
