import { ShapeError } from "../errors.js";
import { checkNames, isList, refuse } from "../options.js";
import { formatShape, type Tensor } from "../tensor.js";

/** RGBA bytes, as in a canvas's `ImageData`. */
export interface Pixels {
  width: number;
  height: number;
  data: ArrayLike<number>;
}

export interface ImageOptions {
  /** `[rows, cols]` for grey, or `[1 or 3, rows, cols]`. Default: grey at the image's size. */
  shape?: readonly number[];
  /** The grey level that shows through transparent pixels. Default: 255 with `invert`, and otherwise 0. */
  background?: number;
  /** Makes dark ink on a light ground bright on black, as MNIST is. */
  invert?: boolean;
  /** Crops to what is bright, fits that in 5/7 of the frame, and centres its mass: the way that MNIST was made. */
  center?: boolean;
}

const luma = [0.299, 0.587, 0.114];
const maxValues = 2 ** 26;

/** Where an axis of the result starts in the image, and how many of the image's pixels each of its own covers. */
interface Window {
  start: number;
  step: number;
}

function planesOf(
  { width, height, data }: Pixels,
  channels: number,
  background: number,
  invert: boolean,
): Float32Array[] {
  return Array.from({ length: channels }, (_, channel) =>
    new Float32Array(width * height).map((_, i) => {
      const at = (offset: number) => data[4 * i + offset] as number;
      const colour = channels === 3 ? at(channel) : luma.reduce((sum, share, k) => sum + share * at(k), 0);
      const value = background + ((colour - background) * at(3)) / 255;
      return invert ? 255 - value : value;
    }),
  );
}

function centredWindows(
  planes: Float32Array[],
  width: number,
  rows: number,
  cols: number,
): [Window, Window] | undefined {
  const threshold = planes.reduce((most, plane) => plane.reduce((a, b) => Math.max(a, b), most), 0) / 8;
  const axes = [rows, cols].map((size) => ({ size, low: Infinity, high: -Infinity, moment: 0 }));
  let mass = 0;
  for (const plane of planes) {
    for (const [i, value] of plane.entries()) {
      if (value <= threshold) continue;
      mass += value;
      for (const [k, axis] of axes.entries()) {
        const position = k === 0 ? Math.floor(i / width) : i % width;
        axis.low = Math.min(axis.low, position);
        axis.high = Math.max(axis.high, position + 1);
        axis.moment += value * (position + 0.5);
      }
    }
  }
  if (mass === 0) return undefined;
  const step = Math.max(...axes.map(({ size, low, high }) => (high - low) / ((size * 5) / 7)));
  // MNIST's centre of mass is at the middle of pixel 14 of 28.
  return axes.map(({ size, moment }) => ({ start: moment / mass - (Math.floor(size / 2) + 0.5) * step, step })) as [
    Window,
    Window,
  ];
}

/** For each pixel of the result, the image's pixels that it covers and their shares. */
function coverage({ start, step }: Window, size: number, limit: number): [index: number, share: number][][] {
  return Array.from({ length: size }, (_, i) => {
    const [from, to] = [start + i * step, start + (i + 1) * step];
    const covered: [number, number][] = [];
    for (let k = Math.max(0, Math.floor(from)); k < Math.min(limit, to); k++)
      covered.push([k, (Math.min(to, k + 1) - Math.max(from, k)) / step]);
    return covered;
  });
}

/** Turns a canvas's pixels into one sample of bytes for a network, resized by averaging. */
export function fromImageData(image: Pixels, options: ImageOptions = {}): Tensor<Uint8Array> {
  checkNames(options, ["shape", "background", "invert", "center"]);
  if (!isList(image?.data) || !(image.width >= 1) || image.data.length !== 4 * image.width * image.height)
    refuse("image", image, "an ImageData");
  const {
    shape = [image.height, image.width],
    invert = false,
    background = invert ? 255 : 0,
    center = false,
  } = options;
  if (!(background >= 0 && background <= 255)) refuse("background", background, "from 0 to 255");
  if (!Array.isArray(shape)) refuse("shape", shape, "an array");
  const [channels = 0, rows = 0, cols = 0, ...more] = shape.length === 2 ? [1, ...shape] : shape;
  if (
    ![1, 3].includes(channels) ||
    ![rows, cols].every((size) => Number.isInteger(size) && size > 0) ||
    more.length > 0 ||
    rows * cols > maxValues
  ) {
    throw new ShapeError(
      `shape is ${formatShape(shape)}, but it must be [rows, cols] or [1 or 3, rows, cols], up to 2^26 pixels.`,
    );
  }

  const planes = planesOf(image, channels, background, invert);
  const whole: [Window, Window] = [
    { start: 0, step: image.height / rows },
    { start: 0, step: image.width / cols },
  ];
  const [down, across] = (center && centredWindows(planes, image.width, rows, cols)) || whole;
  const [ys, xs] = [coverage(down, rows, image.height), coverage(across, cols, image.width)];
  const data = new Uint8Array(channels * rows * cols);
  let next = 0;
  for (const plane of planes) {
    for (const coveredRows of ys) {
      for (const coveredCols of xs) {
        let sum = 0;
        for (const [y, height] of coveredRows)
          for (const [x, width] of coveredCols) sum += height * width * (plane[y * image.width + x] as number);
        data[next++] = Math.round(sum);
      }
    }
  }
  return { shape: [...shape], data };
}
