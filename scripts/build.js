import { buildPackage } from "./package.js";

await buildPackage();
