import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

// The ways in which the page waits for the worker. Each ties a result to the request that made it.

export interface Answer<Value> {
  /** The answer to the present question, once it has come. */
  value?: Value;
  error?: unknown;
  /** The latest answer to any question. Show it only dimmed, or where it says itself what it is of. */
  last?: Value;
}

/**
 * Asks again whenever a part of `question` changes. One request runs at a time, and of those that come meanwhile only
 * the last, so dragging a slider builds no queue.
 */
export function useAnswer<Value>(ask: (signal: AbortSignal) => Promise<Value>, question: unknown[]): Answer<Value> {
  const request = useMemo(() => new AbortController(), question);
  const [settled, setSettled] = useState<Answer<Value> & { request?: AbortController }>({});
  const queue = useRef(Promise.resolve());
  useLayoutEffect(() => {
    const { signal } = request;
    queue.current = queue.current.then(async () => {
      try {
        signal.throwIfAborted();
        const value = await ask(signal);
        setSettled({ request, value, last: value });
      } catch (error) {
        if (!signal.aborted) setSettled(({ last }) => ({ request, error, last }));
      }
    });
    return () => request.abort();
  }, [request]);
  return settled.request === request ? settled : { last: settled.last };
}

export interface Job<State> {
  status: "running" | "done" | "stopped" | "failed";
  /** What the work has reported so far. */
  state: Partial<State>;
  error?: unknown;
  stop(): void;
  restart(): void;
}

export type Work<State> = (signal: AbortSignal, report: (news: Partial<State>) => void) => Promise<void>;

/** Long work that reports as it goes. When a part of `question` changes, all that was reported is gone at once. */
export function useJob<State>(work: Work<State>, question: unknown[]): Job<State> {
  type Progress = Pick<Job<State>, "status" | "state" | "error"> & { request: AbortController };
  const [restarts, setRestarts] = useState(0);
  const request = useMemo(() => new AbortController(), [...question, restarts]);
  const fresh: Progress = { request, status: "running", state: {} };
  const [progress, setProgress] = useState(fresh);

  function update(patch: (now: Progress) => Partial<Progress>): void {
    if (request.signal.aborted) return;
    setProgress((last) => {
      const now = last.request === request ? last : fresh;
      return { ...now, ...patch(now) };
    });
  }
  useLayoutEffect(() => {
    work(request.signal, (news) => update(({ state }) => ({ state: { ...state, ...news } }))).then(
      () => update(() => ({ status: "done" })),
      (error) => update(() => ({ status: "failed", error })),
    );
    return () => request.abort();
  }, [request]);

  return {
    ...(progress.request === request ? progress : fresh),
    stop() {
      update(() => ({ status: "stopped" }));
      request.abort();
    },
    restart: () => setRestarts(restarts + 1),
  };
}

/** For what a button does. `error` is the failure of the last action, until `subject` changes. */
export function useAction(subject?: unknown) {
  const [last, setLast] = useState<{ subject?: unknown; error?: unknown; isBusy?: boolean }>({});
  const { error, isBusy = false } = last.subject === subject ? last : {};
  async function attempt(action: () => unknown): Promise<void> {
    setLast({ subject, isBusy: true });
    try {
      await action();
      setLast({});
    } catch (error) {
      setLast({ subject, error });
    }
  }
  return { error, isBusy, attempt };
}

/** Gives a function that waits until `isOpen` is true. */
export function useGate(isOpen: boolean): () => Promise<void> | undefined {
  const opening = useRef<Promise<void>>(undefined);
  useLayoutEffect(() => {
    if (isOpen) return;
    let open: () => void;
    opening.current = new Promise((resolve) => {
      open = resolve;
    });
    return () => open();
  }, [isOpen]);
  return () => opening.current;
}
