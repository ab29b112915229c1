import { rgb } from "d3-color";
import { interpolateRdBu, interpolateViridis } from "d3-scale-chromatic";
import type { Tensor } from "modenet";
import { useLayoutEffect, useRef } from "preact/hooks";
import { clamp, extentOf, times } from "./numbers.js";

const levels = 256;
const paletteOf = (colourAt: (share: number) => string) => times(levels, (i) => rgb(colourAt(i / (levels - 1))));

/** All three can be read with any common colour blindness. */
const palettes = {
  signed: paletteOf((share) => interpolateRdBu(1 - share)),
  rising: paletteOf(interpolateViridis),
  grey: paletteOf((share) => `rgb(${100 * share}%, ${100 * share}%, ${100 * share}%)`),
};

export interface Colouring {
  palette: keyof typeof palettes;
  /** The values at the palette's ends. Default: symmetric about zero, and wide enough for all. */
  range?: [number, number];
}

export const byteGreys: Colouring = { palette: "grey", range: [0, 255] };

/** NaN has none. */
export function colourOf(value: number, { palette, range: [low, high] }: Required<Colouring>) {
  return palettes[palette][Math.round((levels - 1) * clamp((value - low) / (high - low), 0, 1))];
}

function rangeAboutZero(data: Tensor["data"]): [number, number] {
  const largest = Math.max(...extentOf(data).map(Math.abs)) || 1;
  return [-largest, largest];
}

/** One pixel for each value. */
export function paint(canvas: HTMLCanvasElement, { shape, data }: Tensor, { palette, range }: Colouring) {
  const [height = 1, width = 1] = [1, ...shape].slice(-2);
  const colouring: Required<Colouring> = { palette, range: range ?? rangeAboutZero(data) };
  const image = new ImageData(width, height);
  for (let i = 0; i < width * height; i++) {
    const colour = colourOf(data[i] as number, colouring);
    if (colour) image.data.set([colour.r, colour.g, colour.b, 255], 4 * i);
  }
  Object.assign(canvas, { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/** Without a label, it is hidden from screen readers. */
export function Heatmap({ values, label, ...colouring }: Colouring & { values: Tensor; label?: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    if (canvas.current) paint(canvas.current, values, colouring);
  }, [values]);
  return <canvas ref={canvas} {...(label ? { role: "img", "aria-label": label } : { "aria-hidden": true })} />;
}

export function Picture({ caption, ...rest }: Colouring & { values: Tensor; caption: string }) {
  return (
    <figure>
      <Heatmap label={caption} {...rest} />
      <figcaption>{caption}</figcaption>
    </figure>
  );
}

const ramp = { shape: [1, levels], data: Uint8Array.from({ length: levels }, (_, i) => i) };

export function ColourScale({ palette, low, high }: Pick<Colouring, "palette"> & { low: string; high: string }) {
  return (
    <div class="scale">
      {low}
      <Heatmap values={ramp} palette={palette} range={[0, levels - 1]} />
      {high}
    </div>
  );
}
