import { buildPackage } from "./package.js";
import { runDependency } from "./process.js";

await buildPackage();
runDependency("vite", ["build", "web", ...process.argv.slice(2)]);
