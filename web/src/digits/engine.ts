import { type FitProgress, init, MatrixNet, type Tensor } from "modenet";
import { fromImageData, type Pixels } from "modenet/io";
import { toOnnx } from "modenet/onnx";
import { downloadMnist, imageAt } from "./mnist.js";
import { type LayerPictures, picturesOf } from "./pictures.js";
import type { Recipe } from "./recipe.js";

export interface Report extends FitProgress {
  weights: number;
  testAccuracy?: number;
}

const reportEverySeconds = 0.02;

// Every repaint takes a core from training, so reports are sent in bunches.
const sendEverySeconds = 0.1;

let mnist: Awaited<ReturnType<typeof downloadMnist>>;
let net: MatrixNet | undefined;
let training: AbortController | undefined;

function current(): MatrixNet {
  if (!net) throw new Error("There is no network yet. Press Train.");
  return net;
}

function adopt(next: MatrixNet): MatrixNet {
  net?.dispose();
  net = next;
  return next;
}

export async function load(base: string, onProgress: (loaded: number, total: number) => void): Promise<void> {
  [mnist] = await Promise.all([downloadMnist(base, onProgress), init()]);
}

/** Returns whether it ran to its end. */
export async function train(recipe: Recipe, send: (reports: Report[]) => void): Promise<boolean> {
  const learner = adopt("paper" in recipe ? MatrixNet.paper(recipe.paper) : new MatrixNet(recipe.network));
  training = new AbortController();
  // The metrics of one slice are too noisy to plot, so those between two reports are averaged.
  let since = { seconds: 0, samples: 0, loss: 0, accuracy: 0 };
  let seen = 0;
  let sentAt = -Infinity;
  const unsent: Report[] = [];
  const onProgress = (progress: FitProgress) => {
    const { samples, seconds, loss, accuracy = 0, completed } = progress;
    since.loss += loss * (samples - seen);
    since.accuracy += accuracy * (samples - seen);
    seen = samples;
    const count = samples - since.samples;
    if (!completed && since.samples > 0 && seconds - since.seconds < Math.max(reportEverySeconds, seconds / 60)) return;
    const means = count > 0 && { loss: since.loss / count, accuracy: since.accuracy / count };
    const testAccuracy = completed && learner.evaluate(mnist.test.x, mnist.test.y).accuracy;
    unsent.push({ ...progress, ...means, weights: learner.parameterCount, testAccuracy });
    since = { seconds, samples, loss: 0, accuracy: 0 };
    if (!completed && seconds - sentAt < sendEverySeconds) return;
    sentAt = seconds;
    send(unsent.splice(0));
  };
  try {
    await learner.fit(mnist.train.x, mnist.train.y, { ...recipe.fit, signal: training.signal, onProgress });
    return true;
  } catch (error) {
    if (training.signal.aborted) return false;
    throw error;
  }
}

export function stop(): void {
  training?.abort();
}

export function score() {
  const { accuracy = 0, confusion } = current().evaluate(mnist.test.x, mnist.test.y);
  return { accuracy, confusion: confusion?.data ?? [], weights: current().parameterCount };
}

export function mistakes(actual: number, guessed: number): Tensor[] {
  const found = [...current().classify(mnist.test.x).entries()].filter(
    ([i, guess]) => guess === guessed && mnist.test.y.data[i] === actual,
  );
  return found.slice(0, 24).map(([i]) => imageAt(mnist.test, i));
}

export function example(index: number): Tensor {
  return imageAt(mnist.test, index % 10_000);
}

const toDigit = (pixels: Pixels) => fromImageData(pixels, { shape: [28, 28], center: true });

export function read(pixels: Pixels): { probabilities: Float32Array; layers: LayerPictures[] } | undefined {
  const digit = toDigit(pixels);
  if (!net || !digit.data.some(Boolean)) return undefined;
  return { probabilities: Float32Array.from(net.predict(digit).data), layers: picturesOf(net, digit) };
}

/** Learns the drawing among some training images, so that it forgets nothing else. */
export function teach(pixels: Pixels, label: number): void {
  const digit = toDigit(pixels);
  if (!digit.data.some(Boolean)) throw new Error("Draw a digit first.");
  for (let step = 0; step < 200 && (current().predict(digit).data[label] as number) < 0.8; step++) {
    const others = Array.from({ length: 63 }, (_, i) => (63 * step + i) % 60_000);
    const x = [digit, ...others.map((i) => imageAt(mnist.train, i))];
    const y = [label, ...others.map((i) => mnist.train.y.data[i] as number)];
    current().partialFit(x, y, { optimizer: "adam", batchSize: 64, learningRate: 0.001 });
  }
}

export const save = () => current().save();
export const exportOnnx = () => toOnnx(current());

export async function open(file: File): Promise<void> {
  const opened = MatrixNet.load(await file.arrayBuffer());
  const { input, output } = opened.config;
  if (input.join() === "28,28" && "classes" in output && output.classes === 10) {
    adopt(opened);
    return;
  }
  opened.dispose();
  throw new Error(`${file.name} is not a network that reads 28×28 images as ten digits.`);
}
