import { type ProxyMarked, proxy } from "comlink";
import type { MatrixNet, Tensor } from "modenet";
import { exporterOf } from "../shared/exporting.js";
import { corrected } from "./correction.js";
import { imageAt, type Mnist } from "./mnist.js";
import { type LayerPictures, picturesOf } from "./pictures.js";
import { type Sketch, toDigit } from "./sketch.js";

/** A handle to a network that never changes: a correction makes a new one. */
export interface Network extends ProxyMarked {
  summary: { accuracy: number; confusion: number[]; weights: number };
  read(sketch: Sketch): { probabilities: number[]; layers: LayerPictures[] };
  /** Some test images of one digit that it reads as another. */
  mistakes(actual: number, guessed: number): Tensor[];
  corrected(sketch: Sketch, label: number): Network;
  export: ReturnType<typeof exporterOf>;
}

const mostMistakesShown = 24;

export function networkOf(net: MatrixNet, mnist: Mnist): Network {
  const { test, train } = mnist;
  const { accuracy = 0, confusion } = net.evaluate(test.x, test.y);
  let guesses: Int32Array | undefined;
  return proxy({
    summary: { accuracy, confusion: [...(confusion?.data ?? [])], weights: net.parameterCount },
    read(sketch) {
      const digit = toDigit(sketch);
      return { probabilities: [...net.predict(digit).data], layers: picturesOf(net, digit) };
    },
    mistakes(actual, guessed) {
      guesses ??= net.classify(test.x);
      const found = [...guesses.entries()].filter(([i, guess]) => guess === guessed && test.y.data[i] === actual);
      return found.slice(0, mostMistakesShown).map(([i]) => imageAt(test, i));
    },
    corrected: (sketch, label) => networkOf(corrected(net, toDigit(sketch), label, train), mnist),
    export: exporterOf(net),
  } satisfies Omit<Network, keyof ProxyMarked>);
}
