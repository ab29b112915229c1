import { cpus } from "node:os";
import { parseArgs } from "node:util";
import type { BrowserName } from "../scripts/browsers.js";
import { stop } from "../scripts/process.js";
import { type Host, Sessions } from "./sessions.js";
import { calls } from "./suites/calls.js";
import { dynamic } from "./suites/dynamic.js";
import { factorizations } from "./suites/factorizations.js";
import { hosts } from "./suites/hosts.js";
import { measured } from "./suites/measured.js";
import { online, paper } from "./suites/online.js";
import { againstRelease, timeToAccuracy } from "./suites/race.js";
import { serialShare } from "./suites/serial-share.js";
import { shapes, windows } from "./suites/shapes.js";
import { teaching, teachingSpeeds } from "./suites/teaching.js";
import { masked, tensors } from "./suites/tensors.js";
import { accuracy, accurate, training } from "./suites/training.js";
import { varying, varyingRace } from "./suites/varying.js";

const suites: Record<string, (sessions: Sessions, dataFolder?: string) => Promise<void>> = {
  training,
  accuracy,
  accurate,
  race: timeToAccuracy,
  release: againstRelease,
  shapes,
  windows,
  calls,
  hosts,
  serial: serialShare,
  online,
  paper,
  tensors,
  masked,
  teaching,
  "teaching-speed": teachingSpeeds,
  factorizations,
  varying,
  measured,
  dynamic,
  "varying-race": varyingRace,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    browser: { type: "string", default: "chromium" },
    host: { type: "string", default: "page" },
    data: { type: "string" },
  },
});
const names = positionals.length > 0 ? positionals : ["training", "accuracy"];
if (
  !names.every((name) => name in suites) ||
  !["chromium", "firefox"].includes(values.browser) ||
  !["page", "worker", "node"].includes(values.host)
) {
  stop(
    `npm run bench -- [${Object.keys(suites).join(" | ")}]... [--browser chromium | firefox] [--host page | worker | node] [--data FOLDER]`,
  );
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, ${values.browser}, ${values.host}`);
for (const name of names) {
  const sessions = new Sessions(values.browser as BrowserName, values.host as Host);
  try {
    await suites[name]?.(sessions, values.data);
  } finally {
    await sessions.close();
  }
}
