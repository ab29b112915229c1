import { transferHandlers } from "comlink";

/** Lets an AbortSignal be passed to the worker, so that each request is stopped by its own. Both sides call it. */
export function allowSignals(): void {
  transferHandlers.set("AbortSignal", {
    canHandle: (value) => value instanceof AbortSignal,
    serialize(signal: AbortSignal) {
      const { port1, port2 } = new MessageChannel();
      const abort = () => port1.postMessage("abort");
      if (signal.aborted) abort();
      else signal.addEventListener("abort", abort);
      return [port2, [port2]];
    },
    deserialize(port: MessagePort) {
      const controller = new AbortController();
      port.onmessage = () => {
        controller.abort();
        port.close();
      };
      return controller.signal;
    },
  });
}
