import { Classifier } from "modenet";
import { randomSource, times } from "./support.js";

const along = (corners) => (t) => {
  const at = Math.min(Math.floor(t * (corners.length - 1)), corners.length - 2);
  const share = t * (corners.length - 1) - at;
  return [0, 1].map((axis) => corners[at][axis] + share * (corners[at + 1][axis] - corners[at][axis]));
};
const line = (...numbers) => along(times(numbers.length / 2, (i) => numbers.slice(2 * i, 2 * i + 2)));

/** Each is a list of strokes, and a stroke takes a time from 0 to 1 to a point. */
export const figures = {
  circle: [(t) => [Math.cos(6.3 * t), Math.sin(6.3 * t)]],
  tick: [line(-1, 0, -0.4, 1, 1, -1)],
  zigzag: [line(-1, -1, 1, -1, -1, 1, 1, 1)],
  cross: [line(-1, -1, 1, 1), line(1, -1, -1, 1)],
  left: [line(1, 0, -1, 0)],
  right: [line(-1, 0, 1, 0)],
};

/** Simulated handwriting: anywhere, at any size and pace, slanted and shaky. */
export function draw(figure, random) {
  const [size, left, top, pace] = [20 + 300 * random(), 2000 * random(), 900 * random(), 0.7 + 0.6 * random()];
  const [a, b, c, d] = times(4, () => 0.1 * random.normal());
  return figure.map((stroke) => {
    const count = 12 + random.below(80);
    return times(count, (i) => {
      const [x, y] = stroke((i / (count - 1)) ** pace).map((value) => value + 0.015 * random.normal());
      return { x: left + size * (x + a * x + b * y), y: top + size * (y + c * x + d * y) };
    });
  });
}

export const scribble = (random) => draw([line(...times(16, () => 2 * random() - 1))], random);

export const motions = {
  shake: (t) => [Math.sin(40 * t), 0, 0],
  roll: (t) => [Math.sin(12 * t), Math.cos(12 * t), 0],
  knock: (t) => [0, 0, 3 * Math.exp(-(((t - 0.5) / 0.04) ** 2))],
  lift: (t) => [0, t, Math.sin(6 * t)],
};

/** A simulated accelerometer, for 60 to 140 steps, with gravity on its last axis. */
export function move(motion, random, noise = 0.15) {
  const [steps, gain, lag] = [60 + random.below(80), 0.8 + 0.4 * random(), 0.1 * random() - 0.05];
  return times(3, (axis) =>
    times(steps, (i) => gain * motion(i / steps + lag)[axis] + noise * random.normal() + (axis === 2 ? 9.81 : 0)),
  );
}

const patterns = {
  bar: (r, c) => Math.abs(r) < 1.5 && Math.abs(c) < 5,
  post: (r, c) => Math.abs(c) < 1.5 && Math.abs(r) < 5,
  ring: (r, c) => Math.abs(Math.hypot(r, c) - 4.5) < 1.2,
  slash: (r, c) => Math.abs(r + c) < 2 && Math.abs(r) < 5,
};

function picture(pattern, random) {
  const [down, across] = times(2, () => 6.5 + 2 * random());
  return times(16, (r) => times(16, (c) => 150 * pattern(r - down, c - across) + 20 + random.below(30)));
}

const reading = (axis, random) => times(8, (k) => Number(k % 4 === axis) * 2 + 0.3 * random.normal());

const sources = {
  series: [motions, move],
  stroke: [figures, draw],
  image: [patterns, picture],
  vector: [{ north: 0, east: 1, south: 2, west: 3 }, reading],
};

/** So many simulated [sample, label] of each class, with the classes in turn. */
export function examplesOf(kind, count, seed) {
  const [classes, make] = sources[kind];
  const random = randomSource(seed);
  return times(count, () => Object.entries(classes).map(([label, each]) => [make(each, random), label])).flat();
}

export async function taught(kind, examples, seed) {
  const classifier = new Classifier({ kind, seed });
  for (const example of examples) classifier.add(...example);
  await classifier.fit();
  return classifier;
}

/** A classifier, the options to export it by, and samples of a taught and an untaught class as that export takes them. */
export async function exportCase(kind) {
  const all = examplesOf(kind, 4, 1).map(([sample, label]) => [sample, `${label} "é*/??/`]);
  const classifier = await taught(
    kind,
    all.filter(([, label]) => label !== all[2][1]),
  );
  const samples = examplesOf(kind, 2, 2).map(([sample]) =>
    kind === "series" ? sample.map((line) => line.slice(0, 60)) : sample,
  );
  return {
    classifier,
    options: kind === "series" ? { length: 60 } : {},
    rows: samples.map((sample) => (kind === "series" ? sample.flat() : [...classifier.inputOf(sample).data])),
    expected: samples.map((sample) => {
      const { label, scores } = classifier.classify(sample);
      const probabilities = classifier.labels.map((own) => scores.find((score) => score.label === own).probability);
      return { index: classifier.labels.indexOf(label), probabilities };
    }),
  };
}
