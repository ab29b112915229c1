import { writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "rolldown";
import { minifySync } from "rolldown/utils";

/** @typedef {import("rolldown").BuildOptions} BuildOptions */

// Node prints the line that threw an uncaught error and then its stack, so line breaks and functions' names are kept.
// Compression would rearrange `new Worker(new URL(…))` into a form that bundlers do not recognise.
const readable = {
  minify: {
    compress: false,
    mangle: { keepNames: { class: true, function: true } },
    codegen: { removeWhitespace: false },
  },
  comments: false,
};

// Emscripten's glue is half of the scripts, and no error of ours is thrown from it. So it has a file of its own, where it
// is minified.
const glue = { name: "glue", test: /[\\/]wasm[\\/](single|threaded)\.js$/ };

// What the main entry shares with any other. One file is smaller, once compressed, than one for each combination.
const ofEveryEntry = { name: "common", minShareCount: 3 };

/** @type {import("rolldown").Plugin} */
const minifiedGlue = {
  name: "minified-glue",
  generateBundle(_, files) {
    for (const file of Object.values(files)) {
      if (file.type === "chunk" && file.name === glue.name) file.code = minifySync(file.fileName, file.code).code;
    }
  },
};

/**
 * pbf makes a TextDecoder as it loads, which fails in Jest's jsdom. Only its reader needs one, and we only write, so
 * the mark lets the bundler leave it out.
 * @type {import("rolldown").Plugin}
 */
const withoutPbfDecoder = {
  name: "without-pbf-decoder",
  transform: {
    filter: { id: /\/node_modules\/pbf\// },
    handler: (code) => code.replace("new TextDecoder()", "/* @__PURE__ */ $&"),
  },
};

/**
 * Writes the package's scripts beside their declarations in `dist`, and returns the files that went into them.
 * Libraries are bundled in, so that the package also loads from a plain module script.
 * @param {string} source
 * @param {string} dist
 */
export async function bundle(source, dist) {
  const common = {
    cwd: source,
    external: [/^node:/],
    // The same scripts serve every host, so libraries are taken in the form that assumes least about it.
    platform: /** @type {const} */ ("neutral"),
    resolve: { mainFields: ["browser", "module", "main"] },
  };
  const nodeWorker = await build({
    ...common,
    input: "hosts/node-worker.ts",
    write: false,
    output: { format: "iife", minify: true },
  });
  await build({
    ...common,
    input: "wasm/threaded.js",
    output: { file: path.join(dist, "wasm/worker.js"), minify: true },
  });

  /** @param {BuildOptions["output"]} output @param {Record<string, string>} [define] */
  const buildEntries = (output, define) =>
    build({
      ...common,
      input: { web: "web.ts", node: "node.ts", io: "io/index.ts", onnx: "onnx/index.ts", c: "c/index.ts" },
      plugins: [withoutPbfDecoder, minifiedGlue],
      transform: { define: { NODE_WORKER_SOURCE: JSON.stringify(nodeWorker.output[0].code), ...define } },
      output: {
        chunkFileNames: "[name]-shared.js",
        codeSplitting: { groups: [glue, ofEveryEntry] },
        ...readable,
        ...output,
      },
    });
  const { output } = await buildEntries({ dir: dist });

  // Jest cannot load ES modules unless it is set up for them, so it gets a copy in CommonJS.
  const commonJs = path.join(dist, "cjs");
  // A URL that names the folder dist/cjs as if it were a file leads from "./wasm" to dist/wasm.
  const besideWasm = { "import.meta.url": 'require("node:url").pathToFileURL(__dirname).href' };
  await buildEntries({ dir: commonJs, format: "cjs" }, besideWasm);
  writeFileSync(path.join(commonJs, "package.json"), '{ "type": "commonjs" }\n');
  return output.flatMap((file) => (file.type === "chunk" ? file.moduleIds : []));
}
