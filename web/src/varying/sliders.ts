import { make, rounded } from "../shared/dom.js";
import { bindToUrl } from "../shared/settings.js";

export interface Slider {
  name: string;
  label: string;
  min: number;
  max: number;
  step: number;
  value: number;
}

/** Fills a form with sliders, whose values live in the URL. `onInput` is called as they move. */
export function showSliders(form: HTMLFormElement, sliders: Slider[], onInput: () => void) {
  const rows = sliders.map(({ name, label, min, max, step, value }) => ({
    label,
    input: make("input", {
      type: "range",
      name,
      min: `${min}`,
      max: `${max}`,
      step: step ? `${step}` : "any",
      value: `${value}`,
    }),
    reading: make("span", { ariaHidden: "true" }),
  }));
  form.replaceChildren(...rows.map(({ label, input, reading }) => make("label", {}, label, input, reading)));
  bindToUrl(form);
  const showReadings = () => {
    for (const { input, reading } of rows) reading.textContent = rounded(input.valueAsNumber);
  };
  const changed = () => {
    showReadings();
    onInput();
  };
  form.oninput = changed;
  showReadings();
  return {
    values: () => rows.map(({ input }) => input.valueAsNumber),
    /** The first sliders take these values, within their ranges. */
    set(...values: number[]) {
      for (const [i, { input }] of rows.slice(0, values.length).entries()) input.valueAsNumber = values[i] as number;
      changed();
    },
  };
}
