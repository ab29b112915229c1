export * from "./modenet.js";
export * from "./peers.js";
