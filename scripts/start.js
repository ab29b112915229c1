import { buildPackage } from "./package.js";
import { runDependency } from "./process.js";

await buildPackage();
runDependency("vite", ["web", ...process.argv.slice(2)]);
