import { expose } from "comlink";
import { init } from "modenet";
import * as digits from "./digits/engine.js";
import * as tracking from "./tracking/engine.js";
import * as varying from "./varying/engine.js";

const api = { init: () => init(), digits: { ...digits }, varying: { ...varying }, tracking: { ...tracking } };
export type Api = typeof api;

expose(api);
