import { ShapeError, ValueError } from "../errors.js";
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
/** What is darker than this share of the way from the darkest pixel to the brightest is the ground, and not ink. */
const inkThreshold = 1 / 8;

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
  return Array.from({ length: channels }, (_, channel) => {
    const [red = 0, green = 0, blue = 0] = channels === 3 ? [0, 1, 2].map((k) => Number(k === channel)) : luma;
    const plane = new Float32Array(width * height);
    for (let i = 0; i < plane.length; i++) {
      const colour =
        red * (data[4 * i] as number) + green * (data[4 * i + 1] as number) + blue * (data[4 * i + 2] as number);
      const value = background + ((colour - background) * (data[4 * i + 3] as number)) / 255;
      plane[i] = invert ? 255 - value : value;
    }
    return plane;
  });
}

/** Whether all that is drawn on a transparent canvas has the level that is put behind it. A canvas draws in black. */
function isInvisible({ data }: Pixels, background: number): boolean {
  let [hasInk, hasGround] = [false, false];
  for (let i = 0; i < data.length; i += 4) {
    if (data[i + 3] === 0) hasGround = true;
    else if (data[i] === background && data[i + 1] === background && data[i + 2] === background) hasInk = true;
    else return false;
  }
  return hasInk && hasGround;
}

/** The sums of what is bright, in each row and in each column. */
function profilesOf(planes: Float32Array[], { width, height }: Pixels): [Float64Array, Float64Array] {
  let [darkest, brightest] = [255, 0];
  for (const plane of planes) {
    for (let i = 0; i < plane.length; i++) {
      const value = plane[i] as number;
      if (value < darkest) darkest = value;
      if (value > brightest) brightest = value;
    }
  }
  // An image of one level has no ground.
  const ground = darkest < brightest ? darkest : 0;
  const threshold = ground + inkThreshold * (brightest - ground);
  const [byRow, byColumn] = [new Float64Array(height), new Float64Array(width)];
  for (const plane of planes) {
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        const value = plane[y * width + x] as number;
        if (value <= threshold) continue;
        (byRow[y] as number) += value - ground;
        (byColumn[x] as number) += value - ground;
      }
    }
  }
  return [byRow, byColumn];
}

function centredWindows(profiles: Float64Array[], sizes: number[]): [Window, Window] | undefined {
  const axes = profiles.map((profile, k) => ({
    size: sizes[k] as number,
    length: profile.length - profile.findIndex(Boolean) - profile.slice().reverse().findIndex(Boolean),
    centre: profile.reduce((sum, value, i) => sum + value * (i + 0.5), 0) / profile.reduce((a, b) => a + b, 0),
  }));
  if (axes.some(({ centre }) => Number.isNaN(centre))) return undefined;
  const step = Math.max(...axes.map(({ size, length }) => length / ((size * 5) / 7)));
  // MNIST's centre of mass is at the middle of pixel 14 of 28.
  return axes.map(({ size, centre }) => ({ start: centre - (Math.floor(size / 2) + 0.5) * step, step })) as [
    Window,
    Window,
  ];
}

/** For each pixel of the result, the first of the image's pixels that it covers, and the share of each. */
function coverage({ start, step }: Window, size: number, limit: number): { first: number; shares: number[] }[] {
  return Array.from({ length: size }, (_, i) => {
    const [from, to] = [start + i * step, start + (i + 1) * step];
    const first = Math.max(0, Math.floor(from));
    const shares = [];
    for (let k = first; k < Math.min(limit, to); k++) shares.push((Math.min(to, k + 1) - Math.max(from, k)) / step);
    return { first, shares };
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
  // The values of a float16 canvas run from 0 to 1.
  const { pixelFormat = "rgba-unorm8" } = image as { pixelFormat?: string };
  if (pixelFormat !== "rgba-unorm8") refuse("image.pixelFormat", pixelFormat, '"rgba-unorm8"');
  for (const [name, flag] of Object.entries({ invert, center }))
    if (typeof flag !== "boolean") refuse(name, flag, "true or false");
  if (typeof background !== "number" || !(background >= 0 && background <= 255))
    refuse("background", background, "from 0 to 255");
  if (options.background === undefined && isInvisible(image, background))
    throw new ValueError(
      `The image is ${invert ? "white" : "black"} on a transparent ground, so it would come out blank. Pass invert: ${!invert}, or a background.`,
    );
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
  const [down, across] = (center && centredWindows(profilesOf(planes, image), [rows, cols])) || whole;
  const [ys, xs] = [coverage(down, rows, image.height), coverage(across, cols, image.width)];
  const data = new Uint8Array(channels * rows * cols);
  let next = 0;
  for (const plane of planes) {
    for (const { first: top, shares: heights } of ys) {
      for (const { first: left, shares: widths } of xs) {
        let sum = 0;
        for (let y = 0; y < heights.length; y++) {
          const start = (top + y) * image.width + left;
          for (let x = 0; x < widths.length; x++)
            sum += (heights[y] as number) * (widths[x] as number) * (plane[start + x] as number);
        }
        data[next++] = Math.round(sum);
      }
    }
  }
  return { shape: [...shape], data };
}
