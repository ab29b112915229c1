import { readFileSync } from "node:fs";

const manual = readFileSync(new URL("../../docs/deployment.md", import.meta.url), "utf8");

/** The first block of code in a language under a heading of the manual, so that a test runs what readers copy. */
export function recipe(heading, language) {
  const section = manual.split(/^#+ /m).find((text) => text.startsWith(`${heading}\n`));
  return new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "ms").exec(section)[1];
}

/** The oldest version of a browser, runtime or compiler that the manual promises. */
export const minimumOf = (name) => new RegExp(`^\\| ${name} \\| ([\\d.]+) \\|`, "m").exec(manual)[1];
