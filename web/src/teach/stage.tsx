import { useState } from "preact/hooks";
import type { ViewProps } from "../shared/address.js";
import { Alert, Bar, Card, Figure } from "../shared/controls.js";
import type { Held } from "../shared/engine.js";
import { useAnswer } from "../shared/requests.js";
import type { Strokes } from "../shared/strokes.js";
import { Drawing } from "./drawing.js";
import type { Learned } from "./engine.js";
import type { Kind, Lesson, Sample } from "./lesson.js";
import { Motion } from "./motion.js";
import { simulatedDrawing, simulatedScribble } from "./starter.js";

// As many as fit beside the pad on a phone.
const scoresShown = 6;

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

interface StageProps extends Pick<ViewProps, "query" | "change"> {
  kind: Kind;
  lesson: Lesson;
  learned: Held<Learned> | undefined;
  target: string | undefined;
  hasStarterSet: boolean;
  onTarget(target: string | undefined): void;
  onExample(name: string, sample: Sample): void;
}

/** Where a gesture is made, and what the classifier makes of it. */
export function Stage({
  kind,
  lesson,
  learned,
  target,
  hasStarterSet,
  query,
  change,
  onTarget,
  onExample,
}: StageProps) {
  const [last, setLast] = useState<{ sample: Sample; taughtAs?: string }>();
  const { value: answer, error } = useAnswer(
    async () => last && learned?.remote.classify(last.sample),
    [learned, last],
  );

  function take(sample: Sample, taughtAs?: string): void {
    setLast({ sample, taughtAs });
    if (taughtAs) onExample(taughtAs, sample);
  }
  const onGesture = (sample: Sample) => take(sample, target);
  const hasSeveralStrokes = query.strokes === "several";

  return (
    <Card title={kind === "stroke" ? "Draw a gesture" : "Make a gesture"}>
      {lesson.length > 0 && <Target lesson={lesson} target={target} onChange={onTarget} />}
      {target && <p class="hint caption">Each gesture is now kept as an example. Choose Recognise to try it out.</p>}
      <div class="figures">
        <Figure
          id="recognised"
          label={last?.taughtAs ? `Taught as ${last.taughtAs}. It now reads` : "It reads"}
          isHeadline
        >
          {answer && (answer.label ?? "None of these")}
        </Figure>
      </div>
      <div class="drawing">
        {kind === "stroke" ? (
          <Drawing shown={last?.sample as Strokes} {...{ hasSeveralStrokes, onGesture }} />
        ) : (
          <Motion shown={last?.sample as number[][]} onGesture={onGesture} />
        )}
        <div id="scores">
          {last &&
            answer?.scores.slice(0, scoresShown).map(({ label, probability }) => (
              <Bar
                key={label}
                name={label}
                // The scores are chances among the taught gestures, so they mean nothing for none of them.
                share={answer.label ? probability : undefined}
                disabled={Boolean(last.taughtAs)}
                onPress={() => take(last.sample, label)}
              />
            ))}
          {answer && !last?.taughtAs && <p class="hint">Wrong? Press the right one, and it learns.</p>}
        </div>
      </div>
      <Alert error={error} />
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
  );
}
