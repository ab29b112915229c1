import { checkNames, refuse } from "../options.js";
import type { MainModule } from "../wasm/single-web.js";
import { adoptCore, core, coreHelpers } from "./core.js";
import { scratch } from "./heap.js";

export type Simd = "simd128" | "relaxed";
export type WasmFile = `${"single" | "threaded"}-${Simd}.wasm`;

export interface InitOptions {
  /** Threads to compute on, the caller's included. Default: one for each core, up to 8. */
  threads?: number;
  /** `"simd128"` declines relaxed SIMD, whose rounding depends on the processor. Default: the best that works. */
  simd?: Simd;
  /** Where the wasm files are: a folder's URL, or a function from a file's name to its URL. Default: in the package. */
  wasmUrl?: string | URL | ((file: WasmFile) => string | URL);
}

export interface Runtime {
  readonly threads: number;
  readonly simd: Simd;
  /** Why there are fewer threads, or less SIMD, than wanted. */
  readonly fallbackReason?: string;
}

export type Glue = (options: object) => Promise<MainModule>;

/** What differs between a browser and Node. */
export interface Host {
  cores(): number;
  /** Why threads cannot work here, if that is known without trying. */
  threadObstacle(): string | undefined;
  compile(location: string | URL): Promise<WebAssembly.Module>;
  glue(threaded: boolean): Glue | Promise<Glue>;
  packaged(file: WasmFile): URL;
}

const maxThreads = 64;
const maxDefaultThreads = 8;
const workerPatienceMs = 10_000;

// A module of one function, () => v128, that applies `instruction` to the splat of 0.
function supports(...instruction: number[]): boolean {
  const body = [0, 0x41, 0, 0xfd, 0x11, ...instruction, 0x0b];
  const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 1, 5, 1, 0x60, 0, 1, 0x7b, 3, 2, 1, 0];
  return WebAssembly.validate(Uint8Array.of(...header, 10, body.length + 2, 1, body.length, ...body));
}
const relaxedTruncate = [0xfd, 0x81, 0x02];

function locate(host: Host, file: WasmFile, wasmUrl: InitOptions["wasmUrl"]): string | URL {
  if (wasmUrl === undefined) return host.packaged(file);
  return typeof wasmUrl === "function" ? wasmUrl(file) : `${String(wasmUrl).replace(/\/$/, "")}/${file}`;
}

function messageOf(cause: unknown): string {
  return (cause as { message?: string } | undefined)?.message || "a worker failed to load";
}

async function instantiate(
  host: Host,
  threads: number,
  simd: Simd,
  wasmUrl: InitOptions["wasmUrl"],
): Promise<MainModule> {
  const location = locate(host, `${threads > 1 ? "threaded" : "single"}-${simd}.wasm`, wasmUrl);
  const glue = await host.glue(threads > 1);
  const compiled = host.compile(location).catch((cause) => {
    throw new Error(
      `Could not load ${location} (${messageOf(cause)}). If it is served elsewhere, pass wasmUrl to init.`,
      { cause },
    );
  });
  let timer: ReturnType<typeof setTimeout> | undefined;
  let options: { watchWorkers?(onFailure: (cause: unknown) => void): void; stopWorkers?(): void } = {};
  try {
    return await new Promise<MainModule>((resolve, reject) => {
      // Emscripten adds its own members to this object. The workers load while the wasm compiles.
      options = {
        ...coreHelpers,
        poolSize: threads - 1,
        instantiateWasm(
          imports: WebAssembly.Imports,
          done: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
        ) {
          options.watchWorkers?.(reject);
          compiled
            .then(async (module) => {
              done(await WebAssembly.instantiate(module, imports), module);
              timer = setTimeout(reject, workerPatienceMs, new Error("the workers did not answer"));
            })
            .catch(reject);
        },
      } as typeof options;
      compiled.catch(reject);
      glue(options).then(resolve, reject);
    });
  } catch (cause) {
    options.stopWorkers?.();
    throw cause;
  } finally {
    clearTimeout(timer);
  }
}

async function start(host: Host, options: InitOptions): Promise<Runtime> {
  if (typeof WebAssembly === "undefined" || !supports()) {
    throw new Error("modenet needs WebAssembly with SIMD: Chrome 95, Firefox 114, Safari 16.4, Node 20 or later.");
  }
  const reasons: string[] = [];
  const simd = options.simd !== "simd128" && supports(...relaxedTruncate) ? "relaxed" : "simd128";
  if (options.simd === "relaxed" && simd !== "relaxed") reasons.push("Relaxed SIMD is not supported here.");

  let threads = options.threads ?? Math.min(host.cores(), maxDefaultThreads);
  let module: MainModule | undefined;
  if (threads > 1) {
    let obstacle = host.threadObstacle();
    try {
      if (!obstacle) module = await instantiate(host, threads, simd, options.wasmUrl);
    } catch (cause) {
      obstacle = `Threads could not start: ${messageOf(cause)}`;
    }
    if (obstacle) reasons.push(obstacle);
  }
  if (!module) threads = 1;
  adoptCore(module ?? (await instantiate(host, 1, simd, options.wasmUrl)));
  core().startThreads(threads);
  // Taken now, the reused block lies at the bottom of the heap, and never splits what a large array frees.
  scratch.reserve("u8", 0, "init");
  scratch.release();
  return Object.freeze({ threads, simd, ...(reasons.length > 0 && { fallbackReason: reasons.join(" ") }) });
}

let started: Promise<Runtime> | undefined;

export async function initOn(host: Host, options: InitOptions = {}): Promise<Runtime> {
  checkNames(options, ["threads", "simd", "wasmUrl"]);
  const { threads = 1, simd = "simd128", wasmUrl = "" } = options;
  if (!Number.isInteger(threads) || threads < 1 || threads > maxThreads)
    refuse("threads", threads, "a whole number from 1 to 64");
  if (simd !== "simd128" && simd !== "relaxed") refuse("simd", simd, '"simd128" or "relaxed"');
  if (!(typeof wasmUrl === "string" || typeof wasmUrl === "function" || wasmUrl instanceof URL)) {
    refuse("wasmUrl", wasmUrl, "a URL or a function");
  }
  started ??= start(host, options).catch((error) => {
    started = undefined;
    throw error;
  });
  return started;
}
