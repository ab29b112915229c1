/** As much of a worker as Emscripten's glue uses. */
export interface Thread {
  postMessage(message: unknown): void;
  terminate(): void;
  onmessage?(event: { data: unknown }): void;
}

/** What differs between a browser and Node. */
export interface Host {
  cores(): number;
  /** Why threads cannot work here, if that is known without trying. */
  threadObstacle(): string | undefined;
  compile(location: string | URL): Promise<WebAssembly.Module>;
  /**
   * Starts a worker that runs the threaded glue. Its errors go to `onFailure` and never to the glue, which would answer
   * with an uncaught exception and a promise that never settles.
   */
  startWorker(onFailure: (error: Error) => void, workerUrl?: string | URL): Thread;
}
