import { createHash } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { findProgram, run, stop } from "./process.js";

const cache =
  process.env.MODENET_CACHE ?? path.join(process.env.XDG_CACHE_HOME ?? path.join(homedir(), ".cache"), "modenet");

export function findConda() {
  return findProgram("micromamba", "mamba", "conda") ?? process.env.MAMBA_EXE ?? process.env.CONDA_EXE;
}

/**
 * The prefix of a conda-forge environment in the user's cache, created on first use.
 * @param {string} name
 * @param {string[]} packages
 * @param {string} [alternative] what the user can install instead of micromamba
 */
export function condaEnvironment(name, packages, alternative) {
  const digest = createHash("sha256").update(packages.join(" ")).digest("hex").slice(0, 8);
  const prefix = path.join(cache, `${name}-${digest}`);
  const complete = path.join(prefix, ".complete");
  if (existsSync(complete)) return prefix;

  const conda = findConda();
  if (!conda) {
    stop(
      `modenet needs ${packages.join(", ")}.\n` +
        "Install micromamba (https://mamba.readthedocs.io), mamba or conda, and this command fetches them." +
        (alternative ? `\nOr install ${alternative}.` : ""),
    );
  }
  console.error(`Installing ${packages.join(", ")} in ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  run(
    conda,
    ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge", ...packages],
    {
      stdio: ["ignore", 2, 2],
    },
  );
  writeFileSync(complete, "");
  return prefix;
}
