import { statSync } from "node:fs";
import path from "node:path";
import { root, run } from "./process.js";

/** Installs a folder's npm dependencies when they are missing or older than its lock file. */
export function installDependencies(folder = root) {
  /** @param {string} file */
  const changed = (file) => statSync(path.join(folder, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changed("node_modules/.package-lock.json") >= changed("package-lock.json")) return;
  // `npm pack --dry-run` and `npm install -g` pass their flags on through the environment.
  const flags = ["--ignore-scripts", "--include=dev", "--no-dry-run", "--no-global", "--no-audit", "--no-fund"];
  run("npm", ["ci", ...flags], { cwd: folder, stdio: ["ignore", 2, 2] });
}
