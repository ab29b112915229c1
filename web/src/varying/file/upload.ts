import type { CsvOptions } from "modenet/io";
import { useState } from "preact/hooks";
import { engine, hold } from "../../shared/engine.js";
import { useAnswer } from "../../shared/requests.js";
import type { OpenTable } from "./engine.js";
import { isQuestion } from "./questions.js";
import { type Layout, lackOf } from "./roles.js";

/** A visitor's file, their answers on how to read it, and its columns' roles. Nothing carries over to the next file. */
export function useUpload() {
  const [{ file, options, chosen }, setState] = useState<{ file?: File; options: CsvOptions; chosen?: Layout }>({
    options: {},
  });
  const { value: table, error } = useAnswer(
    async () => file && hold<OpenTable>(engine.files.open(file, options)),
    [file, options],
  );
  const layout = table && (chosen ?? table.layouts[table.kind]);
  const question = isQuestion(error) ? error : undefined;

  function waitingFor(): string | undefined {
    if (!file) return "Waiting for a file";
    if (error) return question ? "Waiting for your answer" : "The file could not be read";
    // Without a column that was meant to be used, the guess at the others may be nonsense.
    if (table?.faults.length && !chosen) return "Check the columns, and press Fit";
    return layout ? lackOf(layout) : "Reading…";
  }

  return {
    ...{ file, options, table, layout, question },
    error: question ? undefined : error,
    /** Why there is nothing to fit yet, if that is so. */
    waitingFor: waitingFor(),
    open: (file: File) => setState({ file, options: {} }),
    answer: (answer: CsvOptions) => setState({ file, options: { ...options, ...answer } }),
    accept: () => setState({ file, options, chosen: layout }),
    setLayout: (chosen: Layout) => setState({ file, options, chosen }),
  };
}

export type Upload = ReturnType<typeof useUpload>;
