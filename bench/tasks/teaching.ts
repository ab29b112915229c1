import { Classifier, memory, type SampleKind, type Tensor, type TensorLike } from "modenet";
import { readNpy } from "modenet/io";
import { noise, sizeOf } from "../networks.js";
import { callsPerSecond } from "../timing.js";
import { files, type Labelled, loadMnist } from "./files.js";

type Examples = [sample: TensorLike, label: string][];

function examplesIn({ x: { shape, data }, y }: Labelled, count = y.data.length): Examples {
  const size = sizeOf(shape.slice(1));
  return Array.from(y.data.subarray(0, count), (label, i) => [
    { shape: shape.slice(1), data: data.subarray(i * size, (i + 1) * size) },
    `${label}`,
  ]);
}

/** The seconds are those of adding the examples too. */
async function teach(kind: Exclude<SampleKind, "stroke">, examples: Examples, seed = 1) {
  const started = performance.now();
  const classifier = new Classifier({ kind, seed });
  for (const example of examples) classifier.add(...example);
  await classifier.fit();
  return { classifier, seconds: (performance.now() - started) / 1000 };
}

const mean = (values: (number | boolean)[]) =>
  values.reduce<number>((sum, value) => sum + Number(value), 0) / values.length;

function accuracyOn(classifier: Classifier, test: Examples): number {
  return mean(test.map(([sample, label]) => classifier.classify(sample).scores[0]?.label === label));
}

async function readSeries(path: string): Promise<[train: Examples, test: Examples]> {
  if (path.endsWith(".json")) {
    const parts: Record<string, { values: number[]; label: string }[]> = JSON.parse(
      new TextDecoder().decode(await files.read(path)),
    );
    const part = (name: string): Examples => (parts[name] ?? []).map(({ values, label }) => [values, label]);
    return [part("train"), part("test")];
  }
  const read = async (name: string): Promise<Tensor> => readNpy(await files.read(`${path}/${name}.npy`));
  const part = async (name: string) => examplesIn({ x: await read(`${name}_x`), y: await read(`${name}_y`) });
  return [await part("train"), await part("test")];
}

/** The accuracy is the mean of five seeds. For the refusals, each class is left untaught in turn. */
export async function teachSeries(path: string) {
  const [train, test] = await readSeries(path);
  const runs = [];
  for (let seed = 1; seed <= 5; seed++) {
    const { classifier, seconds } = await teach("series", train, seed);
    runs.push({ seconds, accuracy: accuracyOn(classifier, test) });
    classifier.dispose();
  }
  const refusals = [];
  for (const untaught of new Set(train.map(([, label]) => label))) {
    const { classifier } = await teach(
      "series",
      train.filter(([, label]) => label !== untaught),
    );
    const refused = (isUntaught: boolean) =>
      mean(
        test
          .filter(([, label]) => (label === untaught) === isUntaught)
          .map(([sample]) => classifier.classify(sample).label === null),
      );
    refusals.push({ untaught: refused(true), taught: refused(false) });
    classifier.dispose();
  }
  return {
    seconds: Math.min(...runs.map(({ seconds }) => seconds)),
    accuracy: mean(runs.map(({ accuracy }) => accuracy)),
    untaught: mean(refusals.map(({ untaught }) => untaught)),
    taught: mean(refusals.map(({ taught }) => taught)),
  };
}

/** Each draw takes the next so many training images of each digit. */
export async function teachDigits(each: number, draws: number) {
  const { train, test } = await loadMnist();
  const all = examplesIn(train);
  const byDigit = Array.from({ length: 10 }, (_, digit) => all.filter(([, label]) => label === `${digit}`));
  const runs = [];
  for (let draw = 0; draw < draws; draw++) {
    const { classifier, seconds } = await teach(
      "image",
      byDigit.flatMap((own) => own.slice(draw * each, (draw + 1) * each)),
    );
    runs.push({ seconds, accuracy: accuracyOn(classifier, examplesIn(test)) });
    classifier.dispose();
  }
  return {
    seconds: Math.min(...runs.map(({ seconds }) => seconds)),
    accuracy: mean(runs.map(({ accuracy }) => accuracy)),
  };
}

/** On noise, in five classes. */
export async function teachingSpeed(kind: "series" | "image" | "vector", shape: number[], count: number) {
  const examples: Examples = Array.from({ length: count }, (_, i) => [
    { shape, data: noise(sizeOf(shape), i + 1) },
    `${i % 5}`,
  ]);
  const { classifier, seconds } = await teach(kind, examples);
  const fits = count > 1000 ? 1 / seconds : await callsPerSecond(() => classifier.fit(), 0.3);
  const answers = await callsPerSecond(() => classifier.classify(examples[0]?.[0] ?? []), 0.1);
  classifier.dispose();
  return { fitMs: 1000 / fits, classifyMs: 1000 / answers, heapBytes: memory().heapBytes };
}
