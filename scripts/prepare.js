import { buildPackage } from "./package.js";

// npm runs this for `npm pack`, for an install from git, and for a plain install in the checkout, which needs no build.
const isPlainInstall = ["install", "ci"].includes(process.env.npm_command ?? "") && !process.env._PACOTE_NO_PREPARE_;
const installsCheckoutItself = process.env.npm_config_local_prefix === process.cwd() && !process.env.npm_config_global;
if (!(isPlainInstall && installsCheckoutItself)) await buildPackage();
