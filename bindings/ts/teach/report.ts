import type { ClassifierReport, ExampleInfo } from "./types.js";

// An example looks mislabelled when another class is so many times as likely as its own.
const suspiciousOdds = 4;

/** `probabilities` is [examples, labels], of each example when it is left out. */
export function reportOn(examples: ExampleInfo[], labels: string[], probabilities: Float32Array): ClassifierReport {
  const classes = new Map(
    labels.map((label, index) => [label, { index, examples: 0, predictions: labels.map(() => 0) }]),
  );
  const classOf = (label: string) => classes.get(label) as { index: number; examples: number; predictions: number[] };
  for (const { label } of examples) classOf(label).examples++;
  const suspects: ClassifierReport["suspects"] = [];
  let [scored, correct] = [0, 0];
  for (const [i, { id, label }] of examples.entries()) {
    const own = classOf(label);
    if (own.examples < 2) continue;
    const row = probabilities.subarray(i * labels.length, (i + 1) * labels.length);
    const probability = Math.max(...row);
    const best = row.indexOf(probability);
    (own.predictions[best] as number)++;
    scored++;
    if (best === own.index) correct++;
    if (probability > suspiciousOdds * (row[own.index] as number))
      suspects.push({ id, label, predicted: labels[best] as string, probability });
  }
  return {
    accuracy: scored > 0 ? correct / scored : null,
    classes: [...classes].map(([label, { index, examples, predictions }]) => ({
      label,
      examples,
      accuracy: examples > 1 ? (predictions[index] as number) / examples : null,
    })),
    confusions: [...classes]
      .flatMap(([label, { predictions }]) =>
        labels.map((predicted, k) => ({ label, predicted, count: predictions[k] as number })),
      )
      .filter(({ label, predicted, count }) => count > 0 && label !== predicted)
      .sort((a, b) => b.count - a.count),
    suspects: suspects.sort((a, b) => b.probability - a.probability),
  };
}
