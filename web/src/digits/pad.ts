import type { Tensor } from "modenet";
import { make } from "../shared/dom.js";
import { paint } from "../shared/heatmap.js";

type Point = [x: number, y: number];

/** A canvas to draw on with a mouse or a finger. */
export class Pad {
  readonly #context: CanvasRenderingContext2D;
  readonly #onChange: () => void;
  #strokes: Point[][] = [];

  constructor(canvas: HTMLCanvasElement, onChange: () => void) {
    this.#context = canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
    this.#onChange = onChange;
    const extend = ({ offsetX, offsetY }: PointerEvent) => {
      const scale = canvas.width / canvas.clientWidth;
      this.#strokes.at(-1)?.push([offsetX * scale, offsetY * scale]);
      this.#drawStrokes();
    };
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#strokes.push([]);
      extend(event);
    };
    canvas.onpointermove = (event) => canvas.hasPointerCapture(event.pointerId) && extend(event);
  }

  get pixels(): ImageData {
    const { width, height } = this.#context.canvas;
    return this.#context.getImageData(0, 0, width, height);
  }

  /** Shows an image in place of the drawing, or nothing. */
  reset(image?: Tensor): void {
    const { width, height } = this.#context.canvas;
    this.#strokes = [];
    this.#context.reset();
    if (image) this.#context.drawImage(paint(make("canvas"), image, "grey", [0, 255]), 0, 0, width, height);
    this.#onChange();
  }

  // The pen is as thick, for the drawing's size, as MNIST's were: so a small digit is no blot once it is enlarged.
  #drawStrokes(): void {
    const points = this.#strokes.flat();
    const extent = (axis: 0 | 1) =>
      Math.max(...points.map((point) => point[axis])) - Math.min(...points.map((point) => point[axis]));
    const context = this.#context;
    context.reset();
    Object.assign(context, {
      strokeStyle: "#fff",
      lineCap: "round",
      lineJoin: "round",
      lineWidth: Math.max(4, 0.13 * Math.max(extent(0), extent(1))),
    });
    for (const stroke of this.#strokes) {
      context.beginPath();
      for (const [x, y] of [...stroke.slice(0, 1), ...stroke]) context.lineTo(x, y);
      context.stroke();
    }
    this.#onChange();
  }
}
