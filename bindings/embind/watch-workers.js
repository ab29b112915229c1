// Linked into the threaded glue, where PThread is in scope. Left to itself, Emscripten answers a worker that
// fails to start with an uncaught exception and a promise that never settles; the loader wants to fall back instead.
Module.watchWorkers = (onFailure) => {
  for (const worker of PThread.unusedWorkers) {
    Object.defineProperty(worker, "onerror", { get: () => onFailure, set: () => {} });
    worker.on?.("error", onFailure);
    worker.addEventListener?.("error", (event) => {
      event.preventDefault();
      onFailure(event);
    });
  }
};
Module.stopWorkers = () => PThread.terminateAllThreads();
