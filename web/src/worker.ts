import { expose } from "comlink";
import { init } from "modenet";
import * as digits from "./digits/engine.js";
import { allowSignals } from "./shared/signals.js";
import * as teach from "./teach/engine.js";
import * as tracking from "./tracking/engine.js";
import * as files from "./varying/file/engine.js";
import * as simulations from "./varying/simulated.js";

const areas = {
  digits: { ...digits },
  teach: { ...teach },
  simulations: { ...simulations },
  files: { ...files },
  tracking: { ...tracking },
  library: { init: () => init() },
};
export type Areas = typeof areas;

allowSignals();
expose(areas);
