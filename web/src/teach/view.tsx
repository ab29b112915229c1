import type { Classification } from "modenet";
import { useState } from "preact/hooks";
import { oneOf, type ViewProps } from "../shared/address.js";
import { Alert, Card, Figure, Select } from "../shared/controls.js";
import { Downloads } from "../shared/downloads.js";
import { engine, hold } from "../shared/engine.js";
import { percent, rounded } from "../shared/format.js";
import { useAction, useAnswer } from "../shared/requests.js";
import type { Strokes } from "../shared/strokes.js";
import { Drawing } from "./drawing.js";
import type { Learned } from "./engine.js";
import { Gestures } from "./gestures.js";
import { type Kind, type Lesson, newId, type Sample, withExample, withGesture } from "./lesson.js";
import { Motion, mayHaveMotionSensor } from "./motion.js";
import { snippets, stems } from "./snippets.js";
import { simulatedDrawing, simulatedScribble, withStarterSet } from "./starter.js";
import { useLesson } from "./storage.js";

const kindNames: Record<Kind, string> = { stroke: "Drawing", series: "Moving the phone" };
const longestName = 40;
const scoresShown = 4;

function NewGesture({ onName }: { onName(name: string): void }) {
  const [name, setName] = useState("");
  return (
    <form
      class="toolbar"
      onSubmit={(event) => {
        event.preventDefault();
        onName(name.trim().replace(/\s+/g, " "));
        setName("");
      }}
    >
      <label class="field">
        Name a new gesture
        <input
          name="gesture"
          type="text"
          required
          pattern=".*\S.*"
          maxLength={longestName}
          autocomplete="off"
          value={name}
          onInput={({ currentTarget }) => setName(currentTarget.value)}
        />
      </label>
      <button type="submit">Add</button>
    </form>
  );
}

interface TargetProps {
  lesson: Lesson;
  target: string | undefined;
  onChange(target: string | undefined): void;
}

/** Whether the next gesture is to be recognised, or is an example of one. */
function Target({ lesson, target, onChange }: TargetProps) {
  const choice = (name: string | undefined) => (
    <label key={name}>
      <input type="radio" name="target" checked={name === target} onChange={() => onChange(name)} />
      {name === undefined ? "Recognise" : `Teach ${name}`}
    </label>
  );
  return (
    <fieldset class="chips" aria-label="What the next gesture is for">
      {[undefined, ...lesson.map(({ name }) => name)].map(choice)}
    </fieldset>
  );
}

/** The scores are chances among the taught gestures, so they mean nothing for a sample that is none of them. */
function Scores({ answer }: { answer: Classification | undefined }) {
  const scores = answer?.label ? answer.scores.slice(0, scoresShown) : [];
  return (
    <ul id="scores">
      {scores.map(({ label, probability }) => (
        <li key={label} class="bar" style={{ "--share": `${100 * probability}%` }}>
          <span>{label}</span> <span>{Math.round(100 * probability)}%</span>
        </li>
      ))}
    </ul>
  );
}

function Classroom({ kind, query, change }: Omit<ViewProps, "isShown"> & { kind: Kind }) {
  const { lesson, edit, undo, error: storageError } = useLesson(kind);
  const editing = useAction(lesson);
  const [chosen, setChosen] = useState<string>();
  const target = lesson.find(({ name }) => name === chosen)?.name;
  const [last, setLast] = useState<{ sample: Sample; taughtAs?: string }>();

  const isEmpty = lesson.every(({ examples }) => examples.length === 0);
  const learning = useAnswer(
    async (signal) => (isEmpty ? undefined : hold<Learned>(engine.teach.learn(kind, lesson, signal))),
    [lesson],
  );
  const learned = learning.value;
  const recognition = useAnswer(async () => last && learned?.remote.classify(last.sample), [learned, last]);
  const answer = recognition.value;

  function take(sample: Sample, taughtAs?: string): void {
    setLast({ sample, taughtAs });
    if (taughtAs) editing.attempt(() => edit((now) => withExample(now, taughtAs, { id: newId(), sample })));
  }
  const addGesture = (name: string) =>
    editing.attempt(() => {
      edit((now) => withGesture(now, name));
      setChosen(name);
      document.getElementById("recognised")?.scrollIntoView({ block: "nearest" });
    });
  const loadStarterSet = () =>
    editing.attempt(() => {
      edit(withStarterSet);
      setChosen(undefined);
    });

  const hasStarterSet = lesson.some(({ examples }) => examples.some(({ isSimulated }) => isSimulated));
  const hasSeveralStrokes = query.strokes === "several";
  return (
    <>
      <div class="card toolbar">
        {kind === "stroke" && (
          <button
            type="button"
            class="primary"
            aria-disabled={hasStarterSet}
            onClick={() => hasStarterSet || loadStarterSet()}
          >
            Load the simulated starter set
          </button>
        )}
        <NewGesture onName={addGesture} />
        {(mayHaveMotionSensor || kind === "series") && (
          <Select name="kind" label="Teach by" options={kindNames} value={kind} onChange={(kind) => change({ kind })} />
        )}
      </div>
      <Alert error={editing.error ?? storageError ?? learning.error ?? recognition.error} />
      <div class="columns">
        <Card title={kind === "stroke" ? "Draw a gesture" : "Make a gesture"}>
          <Target lesson={lesson} target={target} onChange={setChosen} />
          <div class="figures">
            <Figure
              id="recognised"
              label={last?.taughtAs ? `Taught as ${last.taughtAs}; it now reads` : "It reads"}
              isHeadline
            >
              {answer && (answer.label ?? "None of these")}
            </Figure>
          </div>
          <div class="drawing">
            {kind === "stroke" ? (
              <Drawing
                shown={last?.sample as Strokes}
                hasSeveralStrokes={hasSeveralStrokes}
                onGesture={(sample) => take(sample, target)}
              />
            ) : (
              <Motion shown={last?.sample as number[][]} onGesture={(sample) => take(sample, target)} />
            )}
            <Scores answer={answer} />
          </div>
          {kind === "stroke" && (
            <div class="toolbar">
              <label class="check">
                <input
                  type="checkbox"
                  checked={hasSeveralStrokes}
                  onChange={({ currentTarget }) => change({ strokes: currentTarget.checked ? "several" : undefined })}
                />
                A gesture may have several strokes, and ends at a pause
              </label>
              {hasStarterSet && (
                <>
                  <button type="button" onClick={() => take(simulatedDrawing())}>
                    Simulate a drawing
                  </button>
                  <button type="button" onClick={() => take(simulatedScribble())}>
                    Simulate a scribble
                  </button>
                </>
              )}
            </div>
          )}
        </Card>
        <Card title="What it has been taught">
          <div class="figures" aria-busy={!learned && !isEmpty}>
            <Figure id="taught-accuracy" label="Examples read right when left out">
              {percent(learning.last?.accuracy ?? undefined)}
            </Figure>
            <Figure id="taught-time" label="Learned in">
              {learning.last && `${rounded(1000 * learning.last.seconds, 2)} ms`}
            </Figure>
            <button type="button" aria-disabled={!undo} onClick={undo}>
              Undo
            </button>
          </div>
          <Gestures lesson={lesson} suspects={learned?.suspects} edit={edit} />
          <p class="hint">
            {lesson.length > 0
              ? "Press an example to delete it. All are kept in this browser, and are there again after a reload."
              : "Nothing yet. Name a gesture above, and then give it a few examples."}
          </p>
        </Card>
      </div>
      <Downloads model={learned?.remote} stem={stems[kind]} snippets={snippets[kind]} />
    </>
  );
}

export function TeachView({ query, change }: ViewProps) {
  const kind = oneOf(query.kind, kindNames);
  return (
    <>
      <h2>Teach it your own gestures, from a few examples</h2>
      <p class="lead">
        Name some gestures, and show each three times or more. It learns them in milliseconds, recognises the next one
        at once, and says so when that is none of them.
      </p>
      <Classroom key={kind} {...{ kind, query, change }} />
    </>
  );
}
