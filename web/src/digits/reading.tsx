import { Alert, Bar, Card } from "../shared/controls.js";
import { type Held, hold } from "../shared/engine.js";
import { byteGreys, Heatmap } from "../shared/heatmap.js";
import { times } from "../shared/numbers.js";
import { Pad } from "../shared/pad.js";
import { useAction } from "../shared/requests.js";
import { grown } from "../shared/strokes.js";
import type { Network } from "./network.js";
import { penFor, type Sketch } from "./sketch.js";

interface ReadingProps {
  sketch: Sketch;
  /** What the last of `versions` makes of the sketch. */
  probabilities: number[] | undefined;
  versions: Held<Network>[];
  setSketch(update: (now: Sketch) => Sketch): void;
  setVersions(versions: Held<Network>[]): void;
  showExample(): Promise<void>;
}

/** The pad, and the network's guesses, each of which is also a button that corrects it. */
export function Reading({ sketch, probabilities, versions, setSketch, setVersions, showExample }: ReadingProps) {
  const network = versions.at(-1);
  const { error, isBusy, attempt } = useAction(network);
  const guess = probabilities?.indexOf(Math.max(...probabilities));

  const correct = (digit: number) =>
    attempt(async () => {
      if (network) setVersions([...versions, await hold<Network>(network.remote.corrected(sketch, digit))]);
    });

  return (
    <Card title="Draw a digit">
      <div class="drawing">
        <div>
          <Pad
            id="pad"
            strokes={sketch.strokes}
            pen={penFor(sketch.strokes)}
            onDraw={(stroke) => setSketch(({ strokes }) => ({ strokes: grown(strokes, stroke) }))}
          >
            {sketch.image && <Heatmap values={sketch.image} {...byteGreys} />}
          </Pad>
          <div class="toolbar">
            <button type="button" onClick={() => setSketch(() => ({ strokes: [] }))}>
              Clear
            </button>
            <button type="button" onClick={() => attempt(showExample)}>
              Example
            </button>
          </div>
        </div>
        <div id="guesses" aria-busy={isBusy}>
          {times(10, (digit) => (
            <Bar
              key={digit}
              name={`${digit}`}
              share={probabilities?.[digit]}
              disabled={!probabilities}
              onPress={() => isBusy || correct(digit)}
            />
          ))}
        </div>
      </div>
      <p class="hint">
        Its guess:{" "}
        <output id="guess" aria-label="Guess">
          {guess ?? "–"}
        </output>
        . {network ? "Wrong? Press the right digit, and it learns." : "It can read once it has learned."}
      </p>
      {versions.length > 1 && (
        <button type="button" disabled={isBusy} onClick={() => setVersions(versions.slice(0, -1))}>
          Undo the correction
        </button>
      )}
      <Alert error={error} />
    </Card>
  );
}
