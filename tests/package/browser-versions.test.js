import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { transformSync } from "rolldown/utils";
import { beforeAll, describe, expect, test } from "vitest";
import { toolchain, wasmOpt } from "../../scripts/toolchain.js";
import { minimumOf } from "./manual.js";
import { emptyProject, installTarball, run } from "./project.js";
import { compatData, featuresUsedIn, supports } from "./web-features.js";

const project = emptyProject();
const dist = path.join(project, "node_modules/modenet/dist");
let scripts;
beforeAll(async () => {
  await installTarball(project);
  const names = readdirSync(dist).filter((name) => name.endsWith(".js") && name !== "node.js");
  scripts = [...names, "wasm/worker.js"].map((name) => readFileSync(path.join(dist, name), "utf8"));
});

// Our code, the glue or a bundled library looks whether these exist before it uses them.
const optional = ["Atomics.waitAsync", "Error.captureStackTrace", "Symbol.dispose", ".setImmediate", ".toBase64"];

// MDN's name for each extension of WebAssembly that the compiler may use, and Binaryen's names for it.
const wasmExtensions = {
  "bulk-memory-operations": ["bulk-memory", "bulk-memory-opt"],
  "exception-handling": ["exception-handling"],
  "fixed-width-SIMD": ["simd"],
  "multi-value": ["multivalue"],
  "non-trapping-float-to-int-conversions": ["nontrapping-float-to-int"],
  "reference-types": ["reference-types"],
  "sign-extension-operations": ["sign-ext"],
  "threads-and-atomics": ["threads"],
};

function missingFeatures(browser, version) {
  return featuresUsedIn(scripts)
    .filter(([, candidates]) => !candidates.some((feature) => supports(feature, browser, version)))
    .map(([name]) => name)
    .filter((name) => !optional.includes(name));
}

function parsesIn(target) {
  const compiledFor = (target, source) => transformSync("script.js", source, { target }).code;
  return scripts.every((source) => compiledFor(target, source) === compiledFor("esnext", source));
}

/** Validates a wasm file with only the extensions that a browser has. */
function validate(file, browser, version) {
  const flags = Object.entries(wasmExtensions)
    .filter(([name]) => supports(compatData.webassembly[name], browser, version))
    .flatMap(([, names]) => names.map((name) => `--enable-${name}`));
  return run(wasmOpt(toolchain().env), ["--mvp-features", ...flags, path.join(dist, "wasm", file)], project);
}

describe.each(["Chrome", "Firefox", "Safari"])("the oldest %s of the manual", (title) => {
  const [browser, version] = [title.toLowerCase(), minimumOf(title)];

  test("has the built-in classes and methods that the scripts use, and workers that are modules", () => {
    expect(missingFeatures(browser, version)).toEqual([]);
    expect(supports(compatData.api.Worker.Worker.ecmascript_modules, browser, version)).toBe(true);
  });

  test("has the scripts' syntax", () => expect(parsesIn(browser + version)).toBe(true));

  // The builds with relaxed SIMD are loaded only where it is found.
  test.each(["single-simd128.wasm", "threaded-simd128.wasm"])("has the instructions of %s", async (file) => {
    await expect(validate(file, browser, version)).resolves.toBeDefined();
  });

  test("is the one that init asks for", () => expect(scripts.join().includes(`${title} ${version},`)).toBe(true));
});

test("each of those checks refuses a browser that is too old", async () => {
  expect(missingFeatures("chrome", "99")).toContain(".throwIfAborted");
  expect(parsesIn("chrome79")).toBe(false);
  await expect(validate("single-simd128.wasm", "safari", "16.3")).rejects.toThrow(/SIMD/i);
});
