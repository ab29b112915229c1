import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { stop } from "./process.js";
import { toolchain } from "./toolchain.js";
import { wasmBuild } from "./wasm.js";

/** @typedef {[title: string, text: string]} Notice */

const read = (/** @type {string[]} */ ...parts) => readFileSync(path.join(...parts), "utf8");

/** Whose code each of Emscripten's system libraries holds, and where its licence lies in Emscripten's folder. */
const systemLibraries = {
  embind: ["Emscripten", "LICENSE"],
  stubs: ["Emscripten", "LICENSE"],
  c: ["musl", "system/lib/libc/musl/COPYRIGHT"],
  c_optz: ["musl", "system/lib/libc/musl/COPYRIGHT"],
  "c++": ["libc++", "system/lib/libcxx/LICENSE.TXT"],
  "c++abi": ["libc++abi", "system/lib/libcxxabi/LICENSE.TXT"],
  compiler_rt: ["compiler-rt", "system/lib/compiler-rt/LICENSE.TXT"],
  unwind: ["libunwind", "system/lib/libunwind/LICENSE.TXT"],
  dlmalloc: ["dlmalloc", "system/lib/dlmalloc.c"],
};

/** The system libraries that the linker took code from, without the suffixes of their variants, such as "-mt". */
function linkedLibraries() {
  const maps = readdirSync(wasmBuild).filter((name) => name.endsWith(".map"));
  const names = maps.flatMap((map) =>
    [...read(wasmBuild, map).matchAll(/\/lib([\w+]+)[\w-]*\.a\(/g)].map(([, name]) => name),
  );
  return [...new Set(names)].sort();
}

/** @returns {Notice[]} */
function systemNotices() {
  const emscripten = toolchain().emscriptenRoot();
  return linkedLibraries().map((library) => {
    const [title = "", file = ""] =
      systemLibraries[/** @type {keyof typeof systemLibraries} */ (library)] ??
      stop(`The wasm holds lib${library}, whose licence scripts/notices.js does not know.`);
    const text = read(emscripten, file);
    if (library !== "dlmalloc") return [title, text];
    // It has no licence file. Its dedication to the public domain is a paragraph of its source.
    return [
      title,
      / This is a version \(aka dlmalloc\).*?\.edu\n/s.exec(text)?.[0] ?? stop(`${file} has no dedication.`),
    ];
  });
}

/** Eigen's headers are installed without their licence, which asks that readers be told where the source is. */
function eigenNotice() {
  const source = "Its headers are used unchanged. Their source is at https://gitlab.com/libeigen/eigen.";
  const licence = readFileSync(new URL("licences/MPL-2.0.txt", import.meta.url), "utf8");
  return /** @type {Notice} */ (["Eigen", `${source}\n\n${licence}`]);
}

/**
 * @param {string[]} bundledFiles
 * @returns {Notice[]}
 */
function npmNotices(bundledFiles) {
  const folders = bundledFiles.flatMap((file) => /.*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  return folders.sort().map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name)) ?? stop(`${folder} has no licence.`);
    return [JSON.parse(read(folder, "package.json")).name, read(folder, file)];
  });
}

/**
 * The licences of all the code of others that is in the wasm and in the scripts.
 * @param {string[]} bundledFiles
 */
export function thirdPartyNotices(bundledFiles) {
  const notices = new Map([eigenNotice(), ...systemNotices(), ...npmNotices(bundledFiles)]);
  return [...notices].map(([title, text]) => `==== ${title} ====\n\n${text.trimEnd()}\n`).join("\n");
}
