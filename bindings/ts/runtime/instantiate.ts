import { OutOfMemoryError } from "../errors.js";
import type { Host, Thread } from "../hosts/host.js";
import single, { type MainModule } from "../wasm/single.js";
import threaded from "../wasm/threaded.js";
import { locate } from "../wasm-files.js";
import { coreHelpers } from "./core.js";
import type { InitOptions, Simd } from "./init.js";

// Long enough for a slow device to start its workers. A worker that is blocked may fail without any event.
const workerPatienceMs = 10_000;

function explainRefusedMemory(cause: Error): OutOfMemoryError {
  return new OutOfMemoryError(
    `WebAssembly could not reserve its memory (${cause.message}). Lift any limit on address space, such as \`ulimit -v\`.`,
    { cause },
  );
}

/** Loads one build of the core, with a worker for each thread but the caller's. */
export async function instantiate(host: Host, threads: number, simd: Simd, options: InitOptions): Promise<MainModule> {
  const location = locate(`${threads > 1 ? "threaded" : "single"}-${simd}.wasm`, options.wasmUrl);
  const compiled = host.compile(location).catch((cause: Error) => {
    throw new Error(
      `Could not load ${location} (${cause.message}). Serve a copy of the folder modenet/dist/wasm, and pass its URL ` +
        "to init as wasmUrl.",
      { cause },
    );
  });
  const glue = threads > 1 ? threaded : single;
  const workers: Thread[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    return await new Promise<MainModule>((resolve, reject) => {
      compiled.catch(reject);
      // Emscripten adds its own members to this object. The workers load while the wasm compiles.
      glue({
        ...coreHelpers,
        poolSize: threads - 1,
        startWorker() {
          const worker = host.startWorker(reject, options.workerUrl);
          workers.push(worker);
          return worker;
        },
        instantiateWasm(
          imports: WebAssembly.Imports,
          done: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
        ) {
          compiled
            .then(async (module) => {
              done(await WebAssembly.instantiate(module, imports), module);
              timer = setTimeout(reject, workerPatienceMs, new Error("The workers did not answer."));
            })
            .catch(reject);
        },
      }).then(resolve, reject);
    });
  } catch (cause) {
    for (const worker of workers) worker.terminate();
    throw cause instanceof RangeError ? explainRefusedMemory(cause) : cause;
  } finally {
    clearTimeout(timer);
  }
}
