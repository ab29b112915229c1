import { MatrixNet, type Tensor } from "modenet";
import { times } from "../shared/numbers.js";
import { imageAt, type Labelled } from "./mnist.js";

// The drawing is one sample in a batch of training images. A larger batch forgets less, and takes longer.
const batchSizes = [64, 256, 1024];
// About two epochs, so that a try takes no longer than training did.
const mostSamples = 130_000;
// Three times this rate loses several points of a network that the Kaczmarz rule trained.
const learningRate = 3e-4;
const learnedProbability = 0.6;

// The last training images are left out of those batches. They tell what was forgotten, so the test set stays unseen.
const checkedImages = 5000;
const mostLostAccuracy = 0.005;

/** A copy of the network that reads the digit as `label`, and that has forgotten hardly anything. */
export function corrected(net: MatrixNet, digit: Tensor, label: number, train: Labelled): MatrixNet {
  const replayed = train.y.data.length - checkedImages;
  const pick = (indices: number[]) => ({
    x: indices.map((i) => imageAt(train, i)),
    y: indices.map((i) => train.y.data[i] as number),
  });
  const check = pick(times(checkedImages, (i) => replayed + i));
  const accuracyOf = (each: MatrixNet) => each.evaluate(check.x, check.y).accuracy ?? 0;
  const floor = accuracyOf(net) - mostLostAccuracy;

  for (const batchSize of batchSizes) {
    const copy = MatrixNet.load(net.save());
    const hasLearned = () => (copy.predict(digit).data[label] as number) >= learnedProbability;
    for (let step = 0; step * batchSize < mostSamples && !hasLearned(); step++) {
      const { x, y } = pick(times(batchSize - 1, (i) => (step * batchSize + i) % replayed));
      copy.partialFit([digit, ...x], [label, ...y], { optimizer: "adam", batchSize, learningRate });
    }
    const isRead = copy.classify(digit)[0] === label;
    if (isRead && accuracyOf(copy) >= floor) return copy;
    copy.dispose();
    // A larger batch would learn it even more slowly.
    if (!isRead) break;
  }
  throw new Error(`This network cannot learn that as ${label} without forgetting other digits, so it is unchanged.`);
}
