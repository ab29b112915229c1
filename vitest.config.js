import { defineConfig } from "vitest/config";

const common = {
  testTimeout: 180_000,
  hookTimeout: 300_000,
  // The built package runs as Node runs it for users. Projects that differed in this would load two copies of it.
  server: { deps: { external: [/\/dist\//] } },
};

export default defineConfig({
  test: {
    // Each file has threads or a browser of its own.
    fileParallelism: false,
    projects: [
      {
        test: {
          name: "library",
          include: ["tests/js/*.test.js"],
          setupFiles: ["tests/js/setup.js"],
          execArgv: ["--expose-gc"],
          ...common,
        },
      },
      { test: { name: "package", include: ["tests/package/*.test.js"], ...common } },
      { test: { name: "browser", include: ["tests/browser/**/*.test.js", "tests/wasm/*.test.js"], ...common } },
    ],
  },
});
