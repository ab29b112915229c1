import { rgb } from "d3-color";
import { interpolateRdBu, interpolateViridis } from "d3-scale-chromatic";
import type { Tensor } from "modenet";
import { make } from "./dom.js";

const levels = 256;
const paletteOf = (colourAt: (share: number) => string) =>
  Array.from({ length: levels }, (_, i) => rgb(colourAt(i / (levels - 1))));

/** All three can be read with any common colour blindness. */
const palettes = {
  signed: paletteOf((share) => interpolateRdBu(1 - share)),
  rising: paletteOf(interpolateViridis),
  grey: paletteOf((share) => `rgb(${100 * share}%, ${100 * share}%, ${100 * share}%)`),
};
type Palette = keyof typeof palettes;

/** One pixel for each value. Without a range, it is symmetric about zero. */
export function paint(
  canvas: HTMLCanvasElement,
  { shape, data }: Tensor,
  palette: Palette,
  range?: [number, number],
): HTMLCanvasElement {
  const [height = 1, width = 1] = [1, ...shape].slice(-2);
  const largest = Float64Array.from(data).reduce((most, value) => Math.max(most, Math.abs(value)), 1e-30);
  const [low, high] = range ?? [-largest, largest];
  const image = new ImageData(width, height);
  for (let i = 0; i < width * height; i++) {
    const level = Math.round((levels - 1) * Math.min(Math.max(((data[i] as number) - low) / (high - low), 0), 1));
    const colour = palettes[palette][level];
    if (colour) image.data.set([colour.r, colour.g, colour.b, 255], 4 * i);
  }
  Object.assign(canvas, { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

export function picture(caption: string): { figure: HTMLElement; canvas: HTMLCanvasElement } {
  const canvas = make("canvas", { role: "img", ariaLabel: caption });
  return { canvas, figure: make("figure", {}, canvas, make("figcaption", {}, caption)) };
}

export function colourScale(palette: Palette, low: string, high: string): HTMLElement {
  const ramp = { shape: [1, levels], data: Uint8Array.from({ length: levels }, (_, i) => i) };
  return make(
    "div",
    { className: "scale" },
    low,
    paint(make("canvas", { ariaHidden: "true" }), ramp, palette, [0, levels - 1]),
    high,
  );
}
