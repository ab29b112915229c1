import { defineConfig } from "vite";
import { mnist } from "./mnist-plugin.ts";

// Threads need these. On a host without them, the library uses one.
const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

export default defineConfig({
  base: "./",
  plugins: [mnist()],
  server: { headers },
  preview: { headers },
  worker: { format: "es" },
  build: { outDir: "../build/site", emptyOutDir: true },
});
