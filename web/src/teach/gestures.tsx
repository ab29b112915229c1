import { useMemo } from "preact/hooks";
import { counted } from "../shared/format.js";
import { type Gesture, type Lesson, withoutExample, withoutGesture } from "./lesson.js";
import { Thumbnail } from "./thumbnail.js";

// With fewer, a gesture cannot show how much it varies, and accepts too much.
const enoughExamples = 3;

interface GestureProps {
  gesture: Gesture;
  suspects: Map<string | undefined, string> | undefined;
  edit(change: (lesson: Lesson) => Lesson): void;
}

function Examples({ gesture: { name, examples }, suspects, edit }: GestureProps) {
  const thumbnails = useMemo(
    () => examples.map(({ id, sample }) => <Thumbnail key={id} sample={sample} />),
    [examples],
  );
  const simulated = examples.filter(({ isSimulated }) => isSimulated).length;
  const doubted = examples.flatMap(({ id }) => suspects?.get(id) ?? []);
  return (
    <li>
      <div class="gesture-head">
        <h4>{name}</h4>
        <span class="hint">
          {counted(examples.length, "example")}
          {simulated > 0 && `, ${simulated} simulated`}
          {examples.length < enoughExamples && `: give it ${enoughExamples} or more`}
        </span>
        <button type="button" aria-label={`Remove ${name}`} onClick={() => edit((now) => withoutGesture(now, name))}>
          Remove
        </button>
      </div>
      <div class="examples">
        {examples.map(({ id }, i) => (
          <button
            key={id}
            type="button"
            class={suspects?.has(id) ? "suspect" : undefined}
            aria-label={`Delete example ${i + 1} of ${name}`}
            title="Delete this example"
            onClick={() => edit((now) => withoutExample(now, name, id))}
          >
            {thumbnails[i]}
          </button>
        ))}
      </div>
      {doubted.length > 0 && (
        <p class="hint">Those in a dashed frame look more like {[...new Set(doubted)].join(" or ")}.</p>
      )}
    </li>
  );
}

/** Each gesture with its examples, any of which can be deleted. */
export function Gestures({ lesson, ...rest }: Omit<GestureProps, "gesture"> & { lesson: Lesson }) {
  return (
    <ul id="gestures">
      {lesson.map((gesture) => (
        <Examples key={gesture.name} gesture={gesture} {...rest} />
      ))}
    </ul>
  );
}
