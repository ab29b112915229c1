import type { Host } from "../hosts/host.js";
import { checkNames, refuse } from "../options.js";
import type { MainModule } from "../wasm/single.js";
import { adoptCore, core } from "./core.js";
import { scratch } from "./heap.js";
import { instantiate } from "./instantiate.js";

export type Simd = "simd128" | "relaxed";
export type WasmFile = `${"single" | "threaded"}-${Simd}.wasm`;

export interface InitOptions {
  /** Threads to compute on, the caller's included. Default: one for each core, up to 8. */
  threads?: number;
  /** `"simd128"` declines relaxed SIMD, whose rounding depends on the processor. Default: the best that works. */
  simd?: Simd;
  /** Where the wasm files are: a folder's URL, or a function from a file's name to its URL. Default: in the package. */
  wasmUrl?: string | URL | ((file: WasmFile) => string | URL);
  /** Where a browser finds `modenet/wasm/worker.js`, on the page's own origin. Default: in the package. */
  workerUrl?: string | URL;
}

export interface Runtime {
  readonly threads: number;
  readonly simd: Simd;
  /** Why there are fewer threads, or less SIMD, than wanted. */
  readonly fallbackReason?: string;
}

const maxThreads = 64;
const maxDefaultThreads = 8;

// A module of one function, () => v128, that applies `instruction` to the splat of 0.
function supports(...instruction: number[]): boolean {
  const body = [0, 0x41, 0, 0xfd, 0x11, ...instruction, 0x0b];
  const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 1, 5, 1, 0x60, 0, 1, 0x7b, 3, 2, 1, 0];
  return WebAssembly.validate(Uint8Array.of(...header, 10, body.length + 2, 1, body.length, ...body));
}
const relaxedTruncate = [0xfd, 0x81, 0x02];

async function start(host: Host, options: InitOptions): Promise<Runtime> {
  if (typeof WebAssembly === "undefined" || !supports()) {
    throw new Error("modenet needs WebAssembly with SIMD: Chrome 100, Firefox 114, Safari 16.4, Node 26 or later.");
  }
  const reasons: string[] = [];
  const simd = options.simd !== "simd128" && supports(...relaxedTruncate) ? "relaxed" : "simd128";
  if (options.simd === "relaxed" && simd !== "relaxed") reasons.push("Relaxed SIMD is not supported here.");

  let threads = options.threads ?? Math.min(host.cores(), maxDefaultThreads);
  let module: MainModule | undefined;
  if (threads > 1) {
    let obstacle = host.threadObstacle();
    try {
      if (!obstacle) module = await instantiate(host, threads, simd, options);
    } catch (cause) {
      obstacle = `Threads could not start: ${(cause as Error).message}`;
    }
    if (obstacle) reasons.push(obstacle);
  }
  if (!module) threads = 1;
  adoptCore(module ?? (await instantiate(host, 1, simd, options)));
  core().startThreads(threads);
  // Taken now, the reused block lies at the bottom of the heap, and never splits what a large array frees.
  scratch.reserve("u8", 0, "init");
  scratch.release();
  return Object.freeze({ threads, simd, ...(reasons.length > 0 && { fallbackReason: reasons.join(" ") }) });
}

function isUrl(value: unknown): boolean {
  return typeof value === "string" || value instanceof URL;
}

let started: Promise<Runtime> | undefined;

/** @internal Left out of the declarations, where `Host` would need the types of the DOM. */
export async function initOn(host: Host, options: InitOptions = {}): Promise<Runtime> {
  checkNames(options, ["threads", "simd", "wasmUrl", "workerUrl"]);
  const { threads = 1, simd = "simd128", wasmUrl = "", workerUrl = "" } = options;
  if (!Number.isInteger(threads) || threads < 1 || threads > maxThreads)
    refuse("threads", threads, "a whole number from 1 to 64");
  if (simd !== "simd128" && simd !== "relaxed") refuse("simd", simd, '"simd128" or "relaxed"');
  if (!isUrl(wasmUrl) && typeof wasmUrl !== "function") refuse("wasmUrl", wasmUrl, "a URL or a function");
  if (!isUrl(workerUrl)) refuse("workerUrl", workerUrl, "a URL");
  started ??= start(host, options).catch((error) => {
    started = undefined;
    throw error;
  });
  return started;
}
