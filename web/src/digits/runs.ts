import { proxy } from "comlink";
import { useRef, useState } from "preact/hooks";
import { type Held, hold } from "../shared/engine.js";
import type { useMnist } from "./download.js";
import type { Report } from "./engine.js";
import type { Network } from "./network.js";
import { describe, noteOn, recipeFor, type Settings } from "./recipe.js";

export interface Run {
  /** From 1. */
  number: number;
  title: string;
  note?: string;
  status: "Learning…" | "Done" | "Stopped" | "Failed" | "Loaded";
  reports: Report[];
  /** The network as it was trained or loaded, and then after each correction. None while it learns. */
  versions: Held<Network>[];
}

// Fewer than there are colours, so that no two share one.
const keptRuns = 6;

/** The last few networks that were trained or loaded, and the one of them that the page shows. */
export function useRuns(mnist: ReturnType<typeof useMnist>) {
  const [{ runs, chosen }, setState] = useState({ runs: [] as Run[], chosen: 0 });
  const begun = useRef(0);
  const training = useRef<AbortController>(null);

  function begin(run: Omit<Run, "number" | "reports">): number {
    const number = ++begun.current;
    setState(({ runs }) => ({ runs: [...runs, { ...run, number, reports: [] }].slice(-keptRuns), chosen: number }));
    return number;
  }
  function update(number: number, patch: (run: Run) => Partial<Run>): void {
    const updated = (run: Run) => (run.number === number ? { ...run, ...patch(run) } : run);
    setState((now) => ({ ...now, runs: now.runs.map(updated) }));
  }

  return {
    all: runs,
    shown: runs.find(({ number }) => number === chosen),
    show: (number: number) => setState((now) => ({ ...now, chosen: number })),
    setVersions: (number: number, versions: Held<Network>[]) => update(number, () => ({ versions })),
    stop: () => training.current?.abort(),

    async train(settings: Settings): Promise<void> {
      const data = await mnist.get();
      training.current = new AbortController();
      const { signal } = training.current;
      const number = begin({ title: describe(settings), note: noteOn(settings), status: "Learning…", versions: [] });
      const add = (more: Report[]) => update(number, ({ reports }) => ({ reports: [...reports, ...more] }));
      try {
        const network = await hold<Network>(data.train(recipeFor(settings), signal, proxy(add)));
        update(number, ({ reports }) => ({
          status: signal.aborted && reports.at(-1)?.fraction !== 1 ? "Stopped" : "Done",
          versions: [network],
        }));
      } catch (error) {
        update(number, () => ({ status: "Failed" }));
        throw error;
      }
    },

    async open(file: File): Promise<void> {
      const network = await hold<Network>((await mnist.get()).open(file));
      begin({ title: file.name, status: "Loaded", versions: [network] });
    },
  };
}
