import type { Tensor } from "modenet";
import { useState } from "preact/hooks";
import { Alert } from "../shared/controls.js";
import type { Held } from "../shared/engine.js";
import { byteGreys, Heatmap } from "../shared/heatmap.js";
import { times } from "../shared/numbers.js";
import { useAnswer } from "../shared/requests.js";
import type { Network } from "./network.js";

const digits = times(10, (digit) => digit);

/** `onPick` gets a mistaken image that the visitor presses. */
export function Confusion({ network, onPick }: { network: Held<Network>; onPick(image: Tensor): void }) {
  const errors = network.confusion.map((count, i) => (Math.floor(i / 10) === i % 10 ? 0 : count));
  const worst = Math.max(...errors);
  const [pressed, setPressed] = useState<number>();
  const chosen = pressed !== undefined && errors[pressed] ? pressed : errors.indexOf(worst);
  const [actual, guessed] = [Math.floor(chosen / 10), chosen % 10];
  const mistakes = useAnswer(() => network.remote.mistakes(actual, guessed), [network, chosen]);

  function cell(row: number, column: number) {
    const index = 10 * row + column;
    const count = network.confusion[index];
    if (!count || row === column) return <td key={column}>{count || ""}</td>;
    return (
      <td key={column}>
        <button
          type="button"
          aria-label={`${count} of ${row} read as ${column}`}
          aria-pressed={index === chosen}
          style={{ "--share": `${15 + (85 * count) / worst}%` }}
          onClick={() => setPressed(index)}
        >
          {count}
        </button>
      </td>
    );
  }

  return (
    <div class="confusion">
      <table id="confusion">
        <caption class="hint">
          Rows are the true digits, and columns the guesses. Press a count to see those images.
        </caption>
        <tbody>
          <tr>
            <td />
            {digits.map((digit) => (
              <th key={digit} scope="col">
                {digit}
              </th>
            ))}
          </tr>
          {digits.map((row) => (
            <tr key={row}>
              <th scope="row">{row}</th>
              {digits.map((column) => cell(row, column))}
            </tr>
          ))}
        </tbody>
      </table>
      <div id="mistakes">
        <p class="hint">{`${actual} read as ${guessed}:`}</p>
        {mistakes.value?.map((image, i) => (
          <button
            key={image}
            type="button"
            aria-label={`Put mistake ${i + 1} on the pad`}
            onClick={() => onPick(image)}
          >
            <Heatmap values={image} {...byteGreys} />
          </button>
        ))}
        <Alert error={mistakes.error} />
      </div>
    </div>
  );
}
