import { defineConfig } from "vitest/config";

const timeouts = { testTimeout: 180_000, hookTimeout: 300_000 };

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
          // The built package runs as Node runs it for users.
          server: { deps: { external: [/\/dist\//] } },
          ...timeouts,
        },
      },
      { test: { name: "package", include: ["tests/package/*.test.js"], ...timeouts } },
      { test: { name: "browser", include: ["tests/browser/**/*.test.js", "tests/wasm/*.test.js"], ...timeouts } },
    ],
  },
});
