import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { afterAll, expect } from "vitest";
import { root } from "../../scripts/process.js";

/** An environment in which no tool looks for updates or reports on its use. */
export const quietEnvironment = {
  ...process.env,
  DENO_NO_UPDATE_CHECK: "1",
  DO_NOT_TRACK: "1",
  NEXT_TELEMETRY_DISABLED: "1",
  npm_config_update_notifier: "false",
  // Vitest sets this to "test", under which tools would not build as they do for users.
  NODE_ENV: undefined,
};

/** Runs a program to its end, which fails the test if it does not come by itself. */
export const run = (program, args, cwd, timeout = 120_000) =>
  promisify(execFile)(program, args, { cwd, timeout, env: quietEnvironment, maxBuffer: 2 ** 26 });

/** A folder outside the checkout that holds the consumer's sources, and is removed after the file's tests. */
export function emptyProject() {
  const folder = mkdtempSync(path.join(tmpdir(), "modenet-consumer-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  cpSync(new URL("app", import.meta.url), folder, { recursive: true });
  writeFileSync(path.join(folder, "package.json"), '{ "private": true, "type": "module" }');
  return folder;
}

/** Returns the tarball's path. */
export async function installTarball(folder) {
  await run("npm", ["pack", "--pack-destination", folder], root);
  const tarball = path.join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".tgz")),
  );
  await run("npm", ["install", "--no-audit", tarball], folder);
  return tarball;
}

/** Installs tools, each given as name@version. */
export const installTools = (folder, ...tools) =>
  run("npm", ["install", "--no-audit", "--no-fund", "--ignore-scripts", "--save-exact", ...tools], folder, 280_000);

/** The path of a program that was installed in a folder. */
export const toolIn = (folder, name) => path.join(folder, "node_modules/.bin", name);

export function expectTrained(result, runtime) {
  expect(result).toMatchObject({ once: true, ...runtime });
  expect(result.accuracy).toBeGreaterThan(0.95);
}
