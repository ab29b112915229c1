import { useRef, useState } from "preact/hooks";
import { oneOf, type ViewProps } from "../shared/address.js";
import { Alert, Card, Figure, Select } from "../shared/controls.js";
import { Downloads } from "../shared/downloads.js";
import { engine, hold } from "../shared/engine.js";
import { percent, rounded } from "../shared/format.js";
import { useAction, useAnswer } from "../shared/requests.js";
import type { Learned } from "./engine.js";
import { Gestures } from "./gestures.js";
import { type Kind, newId, type Sample, withExample, withGesture } from "./lesson.js";
import { mayHaveMotionSensor } from "./motion.js";
import { snippets, stems } from "./snippets.js";
import { Stage } from "./stage.js";
import { withStarterSet } from "./starter.js";
import { useLesson } from "./storage.js";

const kindNames: Record<Kind, string> = { stroke: "Drawing", series: "Moving the phone" };
const longestName = 40;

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

function Classroom({ kind, query, change }: Omit<ViewProps, "isShown"> & { kind: Kind }) {
  const { lesson, edit, undo, error: storageError } = useLesson(kind);
  const editing = useAction(lesson);
  const [chosen, setChosen] = useState<string>();
  const target = lesson.find(({ name }) => name === chosen)?.name;

  const isEmpty = lesson.every(({ examples }) => examples.length === 0);
  const learning = useAnswer(
    async (signal) => (isEmpty ? undefined : hold<Learned>(engine.teach.learn(kind, lesson, signal))),
    [lesson],
  );
  const learned = learning.value;

  const addExample = (name: string, sample: Sample) =>
    editing.attempt(() => edit((now) => withExample(now, name, { id: newId(), sample })));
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

  const undoButton = useRef<HTMLButtonElement>(null);
  const remove: typeof edit = (change) => {
    edit(change);
    // The button that was pressed goes with what it removes.
    undoButton.current?.focus({ preventScroll: true });
  };

  const hasStarterSet = lesson.some(({ examples }) => examples.some(({ isSimulated }) => isSimulated));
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
      <Alert error={editing.error ?? storageError ?? learning.error} />
      <div class="columns">
        <Stage
          {...{ kind, lesson, learned, target, hasStarterSet, query, change }}
          onTarget={setChosen}
          onExample={addExample}
        />
        <Card title="What it has been taught">
          <div class="figures" aria-busy={!learned && !isEmpty}>
            <Figure id="taught-accuracy" label="Examples read right when left out">
              {percent(learning.last?.accuracy ?? undefined)}
            </Figure>
            <Figure id="taught-time" label="Learned in">
              {learning.last && `${rounded(1000 * learning.last.seconds, 2)} ms`}
            </Figure>
            <button type="button" ref={undoButton} aria-disabled={!undo} onClick={undo}>
              Undo
            </button>
          </div>
          <Gestures lesson={lesson} suspects={learned?.suspects} edit={remove} />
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
