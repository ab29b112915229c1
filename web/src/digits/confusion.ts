import type { Tensor } from "modenet";
import { byId, make, reporting } from "../shared/dom.js";
import { engine } from "../shared/engine.js";
import { paint } from "../shared/heatmap.js";

const digits = Array.from({ length: 10 }, (_, digit) => digit);

/** `onPick` gets a mistaken image that the visitor presses. */
export async function showConfusion(counts: ArrayLike<number>, onPick: (image: Tensor) => void): Promise<void> {
  const errors = Array.from(counts, (count, i) => (i % 11 === 0 ? 0 : count));
  const worst = Math.max(...errors);

  async function showMistakes(actual: number, guessed: number): Promise<void> {
    const images = await engine.digits.mistakes(actual, guessed);
    const thumbnail = (image: Tensor, i: number) =>
      make(
        "button",
        { type: "button", ariaLabel: `Put mistake ${i + 1} on the pad`, onclick: () => onPick(image) },
        paint(make("canvas"), image, "grey", [0, 255]),
      );
    byId("mistakes").replaceChildren(
      make("p", { className: "hint" }, `${actual} read as ${guessed}:`),
      ...images.map(thumbnail),
    );
  }

  function cell(actual: number, guessed: number): HTMLElement {
    const count = counts[10 * actual + guessed] as number;
    if (actual === guessed || count === 0) return make("td", {}, count ? `${count}` : "");
    const ariaLabel = `${count} of ${actual} read as ${guessed}`;
    const button = make(
      "button",
      { type: "button", ariaLabel, onclick: reporting(() => showMistakes(actual, guessed)) },
      `${count}`,
    );
    button.style.setProperty("--share", `${15 + (85 * count) / worst}%`);
    return make("td", {}, button);
  }

  const table = byId<HTMLTableElement>("confusion");
  table.replaceChildren(
    table.caption as Node,
    make("tr", {}, make("td"), ...digits.map((digit) => make("th", { scope: "col" }, `${digit}`))),
    ...digits.map((actual) =>
      make("tr", {}, make("th", { scope: "row" }, `${actual}`), ...digits.map((guessed) => cell(actual, guessed))),
    ),
  );
  await showMistakes(Math.floor(errors.indexOf(worst) / 10), errors.indexOf(worst) % 10);
}
