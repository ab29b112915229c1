import { byId, latestOnly, make, reporting, setText } from "../shared/dom.js";
import { engine } from "../shared/engine.js";
import { colourScale, paint, picture } from "../shared/heatmap.js";
import { Pad } from "./pad.js";
import type { LayerPictures } from "./pictures.js";

let shown = "";
let canvases: HTMLCanvasElement[][] = [];

function showLayers(layers: LayerPictures[]): void {
  const captions = layers.map(Object.keys);
  if (shown !== JSON.stringify(captions)) {
    shown = JSON.stringify(captions);
    const rows = captions.map((row) => row.map(picture));
    canvases = rows.map((row) => row.map(({ canvas }) => canvas));
    byId("layers").replaceChildren(
      ...rows.map((row, i) =>
        make("div", { className: "layer" }, make("h4", {}, `Layer ${i + 1}`), ...row.map(({ figure }) => figure)),
      ),
      colourScale("signed", "negative", "positive"),
      make(
        "p",
        { className: "hint" },
        "Each picture has its own scale. Windows are shown for the first channel that they read, and a bilinear layer for its first channel.",
      ),
    );
  }
  for (const [i, layer] of layers.entries()) {
    for (const [k, values] of Object.values(layer).entries())
      paint(canvases[i]?.[k] as HTMLCanvasElement, values, "signed");
  }
}

/** The pad, the probabilities and the layers' pictures. `onTaught` is called when a correction has changed the network. */
export function startReading(onTaught: () => Promise<void>) {
  const buttons = Array.from({ length: 10 }, (_, digit) => {
    const onclick = reporting(async () => {
      await engine.digits.teach(pixels(), digit);
      await onTaught();
    });
    return make(
      "button",
      { type: "button", title: `It is a ${digit}`, onclick },
      make("b", {}, `${digit}`),
      make("span"),
    );
  });
  byId("guesses").replaceChildren(...buttons);

  const refresh = latestOnly(async () => {
    const reading = await engine.digits.read(pixels());
    const probabilities = [...(reading?.probabilities ?? [])];
    for (const [digit, button] of buttons.entries()) {
      const share = `${Math.round(100 * (probabilities[digit] ?? 0))}%`;
      button.style.setProperty("--share", share);
      (button.lastChild as Node).textContent = reading ? share : "";
    }
    setText("guess", reading ? `${probabilities.indexOf(Math.max(...probabilities))}` : "–");
    if (reading) showLayers(reading.layers);
  });
  const pad = new Pad(byId("pad"), reporting(refresh));
  const pixels = () => {
    const { width, height, data } = pad.pixels;
    return { width, height, data };
  };

  let examples = 0;
  const showExample = async () => pad.reset(await engine.digits.example(examples++));
  byId("clear").onclick = () => pad.reset();
  byId("example").onclick = reporting(showExample);
  return {
    pad,
    /** With nothing drawn, it shows a test image. */
    async refresh() {
      await refresh();
      if (!pad.pixels.data.some(Boolean)) await showExample();
    },
  };
}
