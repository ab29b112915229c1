import type { Tensor } from "modenet";
import { fromImageData } from "modenet/io";
import { padSize, pathOf, type Strokes, squareAround } from "../shared/strokes.js";

/** What is on the pad: a drawing, or an image of MNIST. */
export interface Sketch {
  strokes: Strokes;
  image?: Tensor;
}

// The pen is as thick, for the drawing's size, as MNIST's were: so a small digit is no blot once it is enlarged.
const penShare = 0.13;
const thinnestPen = 4;

export const penFor = (strokes: Strokes) => Math.max(penShare * squareAround(strokes).side, thinnestPen);

export const isBlank = ({ strokes, image }: Sketch) => !image && strokes.length === 0;

/** An image of MNIST goes in untouched, so that it is read just as it was in the test. */
export function toDigit({ strokes, image }: Sketch): Tensor {
  if (image) return image;
  const context = new OffscreenCanvas(padSize, padSize).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  Object.assign(context, { strokeStyle: "#fff", lineCap: "round", lineJoin: "round", lineWidth: penFor(strokes) });
  context.stroke(new Path2D(pathOf(strokes)));
  return fromImageData(context.getImageData(0, 0, padSize, padSize), { shape: [28, 28], center: true });
}
