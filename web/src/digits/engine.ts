import { proxy } from "comlink";
import { type FitProgress, init, MatrixNet } from "modenet";
import { downloadMnist, imageAt, type Mnist } from "./mnist.js";
import { type Network, networkOf } from "./network.js";
import type { Recipe } from "./recipe.js";

export interface Report extends FitProgress {
  weights: number;
  /** At the end of an epoch. */
  testAccuracy?: number;
}

// A point of a curve is the mean of at least so many samples, and of a share of all so far. Fewer would be too noisy.
const fewestInPoint = 1000;
const shareInPoint = 1 / 50;

// Every repaint takes a core from training, so reports are sent in bunches.
const sendEverySeconds = 0.1;

async function train(mnist: Mnist, recipe: Recipe, signal: AbortSignal, send: (reports: Report[]) => void) {
  const net = "paper" in recipe ? MatrixNet.paper(recipe.paper) : new MatrixNet(recipe.network);
  let sums = { samples: 0, loss: 0, accuracy: 0 };
  let means = {};
  let seen = 0;
  let sentAt = Number.NEGATIVE_INFINITY;
  const unsent: Report[] = [];
  const onProgress = (progress: FitProgress) => {
    const { samples, seconds, loss, accuracy = 0, completed } = progress;
    const added = samples - seen;
    seen = samples;
    sums = {
      samples: sums.samples + added,
      loss: sums.loss + added * loss,
      accuracy: sums.accuracy + added * accuracy,
    };
    const isPoint = sums.samples >= Math.max(fewestInPoint, shareInPoint * samples);
    if (isPoint) {
      means = { loss: sums.loss / sums.samples, accuracy: sums.accuracy / sums.samples };
      sums = { samples: 0, loss: 0, accuracy: 0 };
    }
    if (!isPoint && !completed) return;
    const testAccuracy = completed && net.evaluate(mnist.test.x, mnist.test.y).accuracy;
    unsent.push({ ...progress, ...means, weights: net.parameterCount, testAccuracy });
    if (!completed && seconds - sentAt < sendEverySeconds) return;
    sentAt = seconds;
    send(unsent.splice(0));
  };
  try {
    await net.fit(mnist.train.x, mnist.train.y, { ...recipe.fit, signal, onProgress });
  } catch (error) {
    if (!signal.aborted) throw error;
    send(unsent);
  }
  return networkOf(net, mnist);
}

async function open(mnist: Mnist, file: File): Promise<Network> {
  const refusal = `${file.name} is not a network that reads 28×28 images as ten digits.`;
  const net = await file
    .arrayBuffer()
    .then((bytes) => MatrixNet.load(bytes))
    .catch(({ message }: Error) => {
      throw new Error(`${refusal} ${message.replace(/ Use \w+\.load\.$/, "")}`);
    });
  const { input, output } = net.config;
  if (input.join() === "28,28" && "classes" in output && output.classes === 10) return networkOf(net, mnist);
  net.dispose();
  throw new Error(refusal);
}

/** Downloads MNIST, and gives a handle to all that needs it. */
export async function load(base: string, onProgress: (loaded: number, total: number) => void) {
  const [mnist] = await Promise.all([downloadMnist(base, onProgress), init()]);
  return proxy({
    /** If it is stopped, it gives the network as far as it had learned. */
    train: (recipe: Recipe, signal: AbortSignal, send: (reports: Report[]) => void) =>
      train(mnist, recipe, signal, send),
    open: (file: File) => open(mnist, file),
    example: (index: number) => imageAt(mnist.test, index % mnist.test.y.data.length),
  });
}
