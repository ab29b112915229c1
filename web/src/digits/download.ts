import { proxy } from "comlink";
import { useEffect, useRef, useState } from "preact/hooks";
import { engine } from "../shared/engine.js";

const megabytes = (bytes: number) => (bytes / 1e6).toFixed(0);

/** MNIST in the worker. Its download starts at once, and `get` starts it again if it has failed. */
export function useMnist() {
  const [state, setState] = useState<{ status: string; fraction?: number; error?: unknown }>({ status: "Starting…" });
  const loading = useRef<ReturnType<typeof engine.digits.load>>(null);

  async function load() {
    // Progress comes by another channel than the result, so some may come after it.
    let hasEnded = false;
    const onProgress = (loaded: number, total: number) => {
      const status = `Downloading MNIST: ${megabytes(loaded)} of ${megabytes(total)} MB`;
      if (!hasEnded) setState({ status, fraction: loaded / total });
    };
    try {
      const mnist = await engine.digits.load(document.baseURI, proxy(onProgress));
      setState({ status: "Ready: 60,000 digits loaded" });
      return mnist;
    } catch (error) {
      loading.current = null;
      setState({ status: "The download failed. Press Train to try again.", error });
      throw error;
    } finally {
      hasEnded = true;
    }
  }

  const get = () => (loading.current ??= load());
  // A failure is shown through `error`.
  useEffect(() => void get().catch(() => {}), []);
  return { ...state, get };
}
