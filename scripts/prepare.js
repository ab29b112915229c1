import { buildPackage } from "./package.js";

// To install from a git URL, npm clones, runs `npm install` in the clone with this variable set, and packs what is there
// without running `prepack`. A plain install in a checkout needs no build. The hook is `postprepare`, since a `prepare`
// script makes npm warn everyone who installs the tarball, although it is not run for them.
if (process.env._PACOTE_NO_PREPARE_) await buildPackage();
