export * from "./calls.js";
export * from "./dynamic.js";
export * from "./modenet.js";
export * from "./online.js";
export * from "./peers.js";
export * from "./teaching.js";
export * from "./tensors.js";
export * from "./varying.js";
