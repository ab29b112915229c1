import { proxy } from "comlink";
import { useState } from "preact/hooks";
import { oneOf, type ViewProps } from "../shared/address.js";
import { Alert, FileButton, RunButton, Select, Status } from "../shared/controls.js";
import { engine, type Held, hold } from "../shared/engine.js";
import { type Job, useGate, useJob } from "../shared/requests.js";
import { stemOf } from "../shared/snippets.js";
import { Explorer } from "./explorer.js";
import { FileColumns } from "./file/columns.js";
import type { Identified } from "./file/dynamic.js";
import { FreeRun } from "./file/free-run.js";
import { useUpload } from "./file/upload.js";
import type { Fit, Method } from "./fit.js";
import type { Curve } from "./study.js";

const systemNames = {
  battery: "Battery impedance (simulated)",
  oscillator: "Nonlinear oscillator (simulated)",
  file: "Your file",
};
const methodNames: Record<Method, string> = { joint: "Joint fit", independent: "The paper's procedure" };

const errorsAreShares = "Errors are shares of the outputs' spread.";
const whyThePaperFails =
  "Each dot's network is trained on its own, so neighbours reach like curves with unlike weights, and blending " +
  "those weights between the dots gives nonsense.";
const howItIsHeldOut =
  "The held-out error is that on rows which were kept from a fit, by whole operating points where possible. It is " +
  "what to expect between the dots.";

interface Results {
  fraction: number;
  fit: Held<Fit>;
  /** The size and error of each smaller model that has been tried. */
  tried: Curve;
  identified: Held<Identified>;
}

function statusOf({ status, state }: Job<Results>): string {
  if (status === "running") return state.fit ? "Trying smaller ranks…" : "Fitting…";
  if (status === "stopped") return state.fit ? "Stopped before all smaller ranks were tried" : "Stopped";
  return status === "done" ? "Done" : "The fit failed";
}

export function VaryingView({ query, change, isShown }: ViewProps) {
  const system = oneOf(query.system, systemNames);
  const method = oneOf(query.method, methodNames);
  const upload = useUpload();
  const { table, layout, waitingFor } = upload;
  const isFile = system === "file";
  const untilShown = useGate(isShown);

  const job = useJob<Results>(
    async (signal, report) => {
      const control = [signal, proxy((fraction: number) => report({ fraction }))] as const;
      async function explore(fit: Held<Fit>): Promise<void> {
        let tried: Curve = { x: [], y: [] };
        report({ fit });
        const add = (size: number, error: number) => {
          tried = { x: [...tried.x, size], y: [...tried.y, error] };
          report({ tried });
          // Behind another view, it would only take the cores from that one.
          return untilShown();
        };
        await fit.remote.tryRanks(signal, proxy(add));
      }
      if (!isFile) return explore(await hold<Fit>(engine.simulations.fit(system, method, ...control)));
      if (!table || !layout || waitingFor) return;
      if (layout.kind === "table") return explore(await hold<Fit>(table.remote.fit(layout.roles, ...control)));
      report({ identified: await hold<Identified>(table.remote.identify(layout.roles, ...control)) });
    },
    isFile ? [system, table, layout] : [system, method, undefined],
  );
  const { fit, tried, identified, fraction } = job.state;

  const choose = (system: string) => change({ system, at: undefined, ranks: undefined });
  const [isDraggedOver, setDraggedOver] = useState(false);
  function open(file: File): void {
    upload.open(file);
    change({ system: "file", method: undefined, at: undefined, ranks: undefined });
  }

  const fileName = upload.file?.name ?? "";
  const results = isFile
    ? { source: fileName, stem: stemOf(fileName), notes: [howItIsHeldOut, errorsAreShares] }
    : {
        source: `${systemNames[system]}, ${methodNames[method].toLowerCase()}`,
        stem: system,
        notes: method === "joint" ? [errorsAreShares] : [errorsAreShares, whyThePaperFails],
        address: { query, change },
      };
  const idle = isFile && waitingFor;

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the file button does the same by keyboard.
    <div
      onDragOver={(event) => {
        event.preventDefault();
        setDraggedOver(true);
      }}
      onDragLeave={() => setDraggedOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setDraggedOver(false);
        const file = event.dataTransfer?.files[0];
        if (file) open(file);
      }}
    >
      <h2>One small model for every operating point</h2>
      <p class="lead">
        A system is measured at a grid of operating points, with a small network for each. Their weights are joined into
        smooth functions of the parameters, and a higher-order SVD keeps the few that matter. Try it between the dots,
        where nothing was measured, or on a table of your own.
      </p>
      <div class="drop-area" data-active={isDraggedOver}>
        <span>
          <strong>Drop a CSV file here:</strong> measurements at several operating points, or a time series. It stays in
          your browser.
        </span>
        <FileButton id="csv" label="Choose a file" accept=".csv,.tsv,.txt,.dat,.gz" onFile={open} />
      </div>
      {isFile && <FileColumns upload={upload} />}
      <form
        class="card controls"
        onSubmit={(event) => {
          event.preventDefault();
          if (job.status === "running") return;
          if (isFile) upload.accept();
          job.restart();
        }}
      >
        <div class="toolbar">
          <Select name="system" label="System" options={systemNames} value={system} onChange={choose} />
          {!isFile && (
            <Select
              name="method"
              label="Method"
              options={methodNames}
              value={method}
              onChange={(method) => change({ method, ranks: undefined })}
            />
          )}
        </div>
        <div class="toolbar actions">
          <RunButton label="Fit" isRunning={job.status === "running"} onStop={job.stop} />
          <Status id="varying-status" fraction={fit || identified ? 1 : fraction}>
            {idle || statusOf(job)}
          </Status>
        </div>
      </form>
      <Alert error={job.error} />
      {fit && <Explorer key={fit} {...{ fit, tried, ...results }} />}
      {identified && <FreeRun key={identified} model={identified} source={results.source} stem={results.stem} />}
    </div>
  );
}
