import type { Tensor } from "modenet";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { patched, type ViewProps } from "../shared/address.js";
import { Alert, Card, Figure, FileButton, NumberField, RunButton, Select, Status } from "../shared/controls.js";
import { Code, Downloads } from "../shared/downloads.js";
import { runtime } from "../shared/engine.js";
import { rounded } from "../shared/format.js";
import { useAction, useAnswer } from "../shared/requests.js";
import { figuresOf, LearningCurves, RunTable } from "./comparison.js";
import { Confusion } from "./confusion.js";
import { useMnist } from "./download.js";
import { Layers } from "./layers.js";
import { Reading } from "./reading.js";
import { limits, presetNames, recipeFor, ruleNames, type Settings, settingsOf } from "./recipe.js";
import { type Run, useRuns } from "./runs.js";
import { isBlank, type Sketch } from "./sketch.js";
import { snippets, stem, trainingCode } from "./snippets.js";

function Fields({ settings, change }: Pick<ViewProps, "change"> & { settings: Settings }) {
  // All the settings are written, so that the address names the preset that the form shows.
  const set = (patch: Partial<Settings>) => change({ ...settingsOf(patched({}, { ...settings, ...patch })) });
  const number = (name: keyof typeof limits, label: string) => (
    <NumberField
      {...{ name, label, ...limits[name] }}
      isWhole
      value={settings[name]}
      onChange={(value) => set({ [name]: value })}
    />
  );
  const choosePreset = (preset: Settings["preset"]) =>
    set(preset === "custom" ? { preset } : { ...settingsOf({ preset }), seed: settings.seed });
  return (
    <div class="toolbar">
      <Select name="preset" label="Preset" options={presetNames} value={settings.preset} onChange={choosePreset} />
      {settings.preset !== "accurate" && number("depth", "Layers")}
      {settings.preset !== "accurate" && number("size", "Layer size")}
      <Select
        name="rule"
        label="Learning rule"
        options={ruleNames}
        value={settings.rule}
        onChange={(rule) => set({ rule })}
      />
      {number("epochs", "Epochs")}
      {number("seed", "Seed")}
    </div>
  );
}

function Figures({ run }: { run: Run | undefined }) {
  const host = useAnswer(() => runtime, []).value;
  const { accuracy, time, weights } = figuresOf(run);
  return (
    <>
      <div class="figures">
        <Figure id="accuracy" label="Test accuracy" isHeadline>
          {accuracy}
        </Figure>
        <Figure id="elapsed" label="Elapsed">
          {time}
        </Figure>
        <Figure id="speed" label="Samples a second">
          {rounded(run?.reports.at(-1)?.samplesPerSecond ?? Number.NaN)}
        </Figure>
        <Figure id="weights" label="Weights">
          {weights}
        </Figure>
        <Figure id="threads" label="Threads">
          {host?.threads}
        </Figure>
        <Figure id="simd" label="SIMD">
          {host?.simd}
        </Figure>
      </div>
      <p id="digits-note" class="hint caption">
        {[
          run && `Shown: run ${run.number}. ${run.title}.`,
          run?.note,
          host?.fallbackReason && "This host or browser allows only one thread.",
        ]
          .filter(Boolean)
          .join(" ")}
      </p>
    </>
  );
}

export function DigitsView({ query, change }: ViewProps) {
  const settings = settingsOf(query);
  const mnist = useMnist();
  const runs = useRuns(mnist);
  const training = useAction();
  const { shown } = runs;
  const latest = runs.all.at(-1);
  const opening = useAction(latest?.number);
  const network = shown?.versions.at(-1);

  const [sketch, setSketch] = useState<Sketch>({ strokes: [] });
  const examples = useRef(0);
  const showImage = (image: Tensor) => setSketch({ strokes: [], image });
  const showExample = async () => showImage(await (await mnist.get()).example(examples.current++));
  useEffect(() => {
    if (network && isBlank(sketch)) showExample();
  }, [network]);

  const answer = useAnswer(
    async () => (network && !isBlank(sketch) ? { network, ...(await network.remote.read(sketch)) } : undefined),
    [network, sketch],
  );
  // While a stroke grows, the answer for the one a moment ago will do. That of another network will not.
  const reading = answer.last?.network === network && !isBlank(sketch) ? answer.last : undefined;

  function pick(image: Tensor): void {
    showImage(image);
    document.getElementById("pad")?.scrollIntoView({ block: "nearest" });
  }

  return (
    <>
      <h2>Teach a network to read, in about a second</h2>
      <p class="lead">
        It learns from all 60,000 MNIST digits, here on your device. Then draw your own. In the fast network each layer
        computes f(A·X·B), where A mixes the image's rows and B its columns. The accurate one slides small windows over
        the image.
      </p>
      <form
        class="card controls"
        onSubmit={(event) => {
          event.preventDefault();
          if (!training.isBusy) training.attempt(() => runs.train(settings));
        }}
      >
        <Fields settings={settings} change={change} />
        <div class="toolbar actions">
          <RunButton
            label="Train"
            isRunning={training.isBusy}
            onStop={latest?.status === "Learning…" ? runs.stop : undefined}
          />
          <Status id="digits-status" fraction={latest ? latest.reports.at(-1)?.fraction : mnist.fraction}>
            {latest?.status ?? mnist.status}
          </Status>
        </div>
      </form>
      <Alert error={mnist.error ?? training.error ?? answer.error} />
      <Figures run={shown} />
      <div class="columns three">
        <Reading
          {...{ sketch, setSketch, showExample }}
          probabilities={reading?.probabilities}
          versions={shown?.versions ?? []}
          setVersions={(versions) => shown && runs.setVersions(shown.number, versions)}
        />
        {useMemo(
          () => (
            <LearningCurves runs={runs.all} />
          ),
          [runs.all],
        )}
      </div>
      {latest && <RunTable runs={runs.all} shown={shown} onShow={runs.show} />}
      <Card title="Inside the network">
        <Layers layers={reading?.layers} />
      </Card>
      <div class="columns">
        <Card title="What it confuses">
          {network ? (
            <Confusion network={network} onPick={pick} />
          ) : (
            <p class="hint">Once it has learned, its mistakes on the 10,000 test images are counted here.</p>
          )}
        </Card>
        <Downloads model={network?.remote} stem={stem} snippets={snippets}>
          <details>
            <summary>Train one with the settings above</summary>
            <Code id="digits-code">{trainingCode(recipeFor(settings))}</Code>
          </details>
          {!training.isBusy && (
            <FileButton
              id="digits-load"
              label="Load a saved model"
              accept=".safetensors"
              onFile={(file) => opening.attempt(() => runs.open(file))}
            />
          )}
          <Alert error={opening.error} />
        </Downloads>
      </div>
    </>
  );
}
