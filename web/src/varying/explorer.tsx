import { useState } from "preact/hooks";
import { numberWithin, type Patch, patched, type Query, type ViewProps, wholeWithin } from "../shared/address.js";
import { Alert, Figure, Notes } from "../shared/controls.js";
import { Downloads } from "../shared/downloads.js";
import { type Held, hold } from "../shared/engine.js";
import { count, percent, seconds } from "../shared/format.js";
import { useAnswer } from "../shared/requests.js";
import type { Fit, Reduced } from "./fit.js";
import { Probing } from "./probing.js";
import { LayerRanks, Tradeoff } from "./reducing.js";
import { tableSnippets } from "./snippets.js";
import type { Curve, Probe } from "./study.js";

function probeOf(query: Query, { parameters, inputs, names, start }: Held<Fit>): Probe {
  const asked = query.at?.split(",") ?? [];
  return {
    at: [...parameters, ...inputs].map(({ low, high }, i) => numberWithin(asked[i], low, high) ?? (start[i] as number)),
    across: wholeWithin(query.across, 0, inputs.length - 1) ?? 0,
    output: wholeWithin(query.output, 0, names.outputNames.length - 1) ?? 0,
  };
}

/** By layer, and then by parameter. */
function ranksOf(query: Query, { singularValues }: Held<Fit>): number[][] {
  const asked = query.ranks?.split(",") ?? [];
  return singularValues.map((spectra, layer) =>
    spectra.map(({ length }, axis) => wholeWithin(asked[layer * spectra.length + axis], 1, length) ?? length),
  );
}

interface ExplorerProps {
  fit: Held<Fit>;
  tried?: Curve;
  /** What the results are of, and the name of the downloads. */
  source: string;
  stem: string;
  notes: string[];
  /** A simulated system's point and ranks are in the address. A file's mean nothing without it, and end with its fit. */
  address?: Pick<ViewProps, "query" | "change">;
}

/** Shows one fit, at the ranks and the operating point that the visitor chooses. */
export function Explorer({ fit, tried, source, stem, notes, address }: ExplorerProps) {
  const [own, setOwn] = useState<Query>({});
  const { query, change } = address ?? { query: own, change: (patch: Patch) => setOwn((now) => patched(now, patch)) };
  const isSimulated = Boolean(address);
  const probe = probeOf(query, fit);
  const ranks = ranksOf(query, fit);

  const reduction = useAnswer((signal) => hold<Reduced>(fit.remote.reduced(ranks, signal)), [`${ranks}`]);
  const model = reduction.last;
  if (!model) return <Alert error={reduction.error} />;

  const isStale = !reduction.value;
  const { length: parameterCount } = fit.parameters;
  const call = { ...fit.names, parameters: probe.at.slice(0, parameterCount), inputs: probe.at.slice(parameterCount) };
  return (
    <div id="study">
      <div class="figures" aria-busy={isStale}>
        <Figure id="study-error" label={isSimulated ? "Error between the dots" : "Held-out error"} isHeadline>
          {percent(model.errors.heldOut)}
        </Figure>
        <Figure id="study-training" label={isSimulated ? "Error at the dots" : "On its own rows"}>
          {percent(model.errors.training)}
        </Figure>
        <Figure id="study-size" label="Numbers in the model">
          {count(model.size)}
        </Figure>
        <Figure id="study-table" label="Numbers measured">
          {count(fit.measuredNumbers)}
        </Figure>
        <Figure id="study-seconds" label="Fitted in">
          {seconds(fit.seconds)}
        </Figure>
      </div>
      <Notes source={source} notes={[...notes, ...fit.notes]} />
      <Probing
        {...{ fit, model, isStale, isSimulated, probe }}
        onProbe={({ at, ...rest }) => change({ ...rest, ...(at && { at: `${at}` }) })}
      />
      <Alert error={reduction.error} />
      <div class="columns">
        {ranks.map((own, layer) => (
          <LayerRanks
            key={layer}
            {...{ fit, model, isStale, layer }}
            ranks={own}
            onRanks={(next) => change({ ranks: `${ranks.with(layer, next)}` })}
          />
        ))}
        <Tradeoff {...{ model, tried, isStale }} />
        <Downloads model={reduction.value?.remote} stem={stem} snippets={tableSnippets(stem, call)} />
      </div>
    </div>
  );
}
