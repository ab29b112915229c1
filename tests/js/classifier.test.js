import { Classifier, DisposedError, FormatError, MatrixNet, memory, ShapeError, ValueError } from "modenet";
import { describe, expect, test } from "vitest";
import { draw, examplesOf, figures, motions, move, scribble, taught } from "./gestures.js";
import { expectError, randomSource, times } from "./support.js";

const shareOf = (items, holds) => items.filter(holds).length / items.length;
const rightShare = (classifier, examples) =>
  shareOf(examples, ([sample, label]) => classifier.classify(sample).label === label);
const bestShare = (classifier, examples) =>
  shareOf(examples, ([sample, label]) => classifier.classify(sample).scores[0].label === label);

describe.each([1, 2, 3])("with seed %d", (seed) => {
  test.each(["series", "stroke", "image", "vector"])(
    "five examples of a %s teach it, and an untaught class is refused",
    async (kind) => {
      const all = examplesOf(kind, 5, seed);
      const untaught = all[2][1];
      using classifier = await taught(
        kind,
        all.filter(([, label]) => label !== untaught),
        seed,
      );
      const fresh = Object.groupBy(examplesOf(kind, 20, 9), ([, label]) => (label === untaught ? "unknown" : "known"));
      expect(rightShare(classifier, fresh.known)).toBeGreaterThan(0.85);
      expect(shareOf(fresh.unknown, ([sample]) => classifier.classify(sample).label === null)).toBeGreaterThan(0.75);
      expect(classifier.report.accuracy).toBeGreaterThan(0.9);
    },
  );

  test.each(["series", "stroke", "image", "vector"])("one example of each %s is enough", async (kind) => {
    using classifier = await taught(kind, examplesOf(kind, 1, seed), seed);
    expect(rightShare(classifier, examplesOf(kind, 15, 9))).toBeGreaterThan(0.75);
    expect(classifier.report.accuracy).toBeNull();
  });

  test("a scribble is none of the strokes", async () => {
    const random = randomSource(seed);
    using classifier = await taught("stroke", examplesOf("stroke", 3, seed));
    expect(
      shareOf(
        times(60, () => classifier.classify(scribble(random))),
        ({ label }) => label === null,
      ),
    ).toBeGreaterThan(0.8);
  });

  test("a rare class is found beside common ones", async () => {
    const examples = examplesOf("series", 30, seed).filter(([, label], i) => label !== "knock" || i < 4);
    using classifier = await taught("series", examples);
    expect(
      rightShare(
        classifier,
        examplesOf("series", 20, 9).filter(([, label]) => label === "knock"),
      ),
    ).toBeGreaterThan(0.7);
  });
});

describe("it learns in spite of", () => {
  const changed = (examples, change) => examples.map(([sample, label], i) => [change(sample, i), label]);
  const inUnits = (series) =>
    series.map((channel, k) => channel.map((value) => [1e9 + value, 1e-8 * value, 1e5 * value][k]));
  const withExtras = (series) => [...series, series[0].map(() => 7), ...times(9, () => series[0].map(() => 0))];
  const inDecades = (vector) => vector.map((value) => 10 ** (2 * value));
  const withSpike = (series, i) => (i === 5 ? series.with(0, series[0].with(9, -9999)) : series);

  test.each([
    ["large offsets and mixed units", "series", inUnits, inUnits],
    ["constant channels", "series", withExtras, withExtras],
    ["a wild value", "series", withSpike, (series) => series],
    ["values that span decades", "vector", inDecades, inDecades],
  ])("%s", async (_, kind, inTraining, inUse) => {
    using classifier = await taught(kind, changed(examplesOf(kind, 8, 1), inTraining));
    expect(bestShare(classifier, changed(examplesOf(kind, 15, 2), inUse))).toBeGreaterThan(0.9);
  });

  test("near copies of its examples", async () => {
    const random = randomSource(4);
    const nudged = (series) => series.map((channel) => channel.map((value) => value + 1e-3 * random.normal()));
    const originals = examplesOf("series", 3, 1);
    using classifier = await taught("series", times(6, () => changed(originals, nudged)).flat());
    expect(rightShare(classifier, examplesOf("series", 15, 2))).toBeGreaterThan(0.75);
  });

  test("grey images among ImageData of other sizes", async () => {
    const asPixels = (rows) => {
      const data = Uint8ClampedArray.from(
        times(48 * 48 * 4, (i) => (i % 4 === 3 ? 255 : rows[Math.floor(i / 576)][Math.floor((i % 192) / 12)])),
      );
      return { width: 48, height: 48, data };
    };
    using classifier = await taught(
      "image",
      changed(examplesOf("image", 6, 1), (rows, i) => (i % 3 ? rows : asPixels(rows))),
    );
    expect(bestShare(classifier, changed(examplesOf("image", 10, 2), asPixels))).toBeGreaterThan(0.9);
  });
});

test("probabilities are calibrated where classes overlap, and the report is near the truth", async () => {
  const random = randomSource(1);
  const blobs = (count) =>
    times(count, (i) => [times(3, (k) => random.normal() + (k === i % 3 ? 1.5 : 0)), `${i % 3}`]);
  // More examples than there are landmarks take another route.
  for (const count of [150, 1500]) {
    using classifier = await taught("vector", blobs(count));
    const answers = blobs(1500).map(([sample, label]) => ({ label, best: classifier.classify(sample).scores[0] }));
    const accuracy = shareOf(answers, ({ label, best }) => best.label === label);
    const confidence = answers.reduce((sum, { best }) => sum + best.probability, 0) / answers.length;
    expect(accuracy).toBeGreaterThan(0.7);
    expect(Math.abs(confidence - accuracy)).toBeLessThan(0.07);
    expect(Math.abs(classifier.report.accuracy - accuracy)).toBeLessThan(0.08);
  }
});

test("the report finds a mislabelled example, even one that was added twice", async () => {
  using classifier = await taught("stroke", examplesOf("stroke", 6, 1));
  const circle = draw(figures.circle, randomSource(5));
  const id = classifier.add(circle, "tick");
  classifier.add(circle, "tick");
  const report = await classifier.fit();
  expect(report.suspects).toEqual([{ id, label: "tick", predicted: "circle", probability: expect.any(Number) }]);
  expect(report.confusions).toEqual([{ label: "tick", predicted: "circle", count: 1 }]);
  expect(report.classes[1]).toEqual({ label: "tick", examples: 7, accuracy: 6 / 7 });
});

describe("teaching goes on", () => {
  const sample = move(motions.lift, randomSource(7));

  test("through added and removed classes, and through saving", async () => {
    const all = examplesOf("series", 4, 1);
    const first = await taught(
      "series",
      all.filter(([, label]) => label !== "lift"),
    );
    const second = Classifier.load(first.save({ metadata: { user: 1 } }));
    expect([second.classify(sample), second.report, second.examples]).toEqual([
      first.classify(sample),
      first.report,
      first.examples,
    ]);
    for (const [each] of all.filter(([, label]) => label === "lift")) second.add(each, "__proto__");
    await second.fit();
    expect(second.classify(sample).label).toBe("__proto__");
    second.remove("__proto__");
    expect(second.classify(sample).label).toBeNull();
    expect(
      second
        .classify(sample)
        .scores.map(({ label }) => label)
        .sort(),
    ).toEqual(["knock", "roll", "shake"]);
    await second.fit();
    expect(second.classify(sample)).toEqual(first.classify(sample));
    second.remove(0);
    expect([second.examples.length, second.example(1).sample.data[0]]).toEqual([11, all[1][0][0][0]]);
  });

  test("down to one class, and one example", async () => {
    using classifier = await taught(
      "series",
      examplesOf("series", 6, 1).filter(([, label]) => label === "lift"),
    );
    expect([classifier.classify(sample).label, classifier.classify(move(motions.shake, randomSource())).label]).toEqual(
      ["lift", null],
    );
    using lone = await taught("stroke", [[[{ x: 1, y: 1 }], "tap"]]);
    expect([lone.classify([{ x: 5, y: 9 }]).label, lone.classify(scribble(randomSource())).label]).toEqual([
      "tap",
      null,
    ]);
  });

  test("but not from a file without the examples, which classifies the same", async () => {
    using full = await taught("series", examplesOf("series", 20, 1));
    using lean = Classifier.load(full.save({ examples: false }));
    expect([lean.classify(sample), lean.labels, lean.examples]).toEqual([full.classify(sample), full.labels, []]);
    expect(lean.save().length).toBeLessThan(full.save().length - 80 * 3 * 60 * 8);
    expectError(() => lean.add(sample, "new"), ValueError, "saved without");
    await expect(lean.fit()).rejects.toThrow("saved without");
    lean.remove("lift");
    expect(Classifier.load(lean.save()).labels).toEqual(["shake", "roll", "knock"]);
  });

  test("after an abort, and fits that overlap take turns", async () => {
    using classifier = await taught("series", examplesOf("series", 3, 1));
    const before = classifier.classify(sample);
    const controller = new AbortController();
    classifier.add(sample, "other");
    const aborted = classifier.fit({ signal: controller.signal });
    controller.abort();
    await expect(aborted).rejects.toThrow("abort");
    expect(classifier.classify(sample)).toEqual(before);
    const fits = [classifier.fit()];
    classifier.remove("other");
    fits.push(classifier.fit());
    expect((await Promise.all(fits)).map(({ classes }) => classes.length)).toEqual([5, 4]);
    expect(classifier.classify(sample)).toEqual(before);
  });
});

test("bad input is refused by its cause, and nothing is lost", async () => {
  const series = new Classifier({ kind: "series" });
  expectError(() => series.classify([[1, 2]]), ValueError, "await fit()");
  await expect(series.fit()).rejects.toThrow("at least one example");
  for (const example of examplesOf("series", 2, 1)) series.add(...example);
  await series.fit();
  const strokes = await taught("stroke", examplesOf("stroke", 1, 1));
  const before = [series.save(), strokes.save()];
  for (const [classifier, sample, kind, message] of [
    [series, [], ShapeError, "empty"],
    [series, [[], [], []], ShapeError, "empty"],
    [series, times(50, () => [1, 2, 3]), ShapeError, "transpose"],
    [
      series,
      [
        [1, 2],
        [3, Number.NaN],
        [5, 6],
      ],
      ValueError,
      "sample[1, 1] is NaN",
    ],
    [series, [[1, 2], [3], [5, 6]], ShapeError, "sample[1]"],
    [strokes, [[]], ShapeError, "empty"],
    [strokes, [{ x: 1, y: 2 }, { x: 3 }], ValueError, "sample[1].y is missing"],
    [strokes, [[1, 2]], ValueError, "a point"],
  ]) {
    expectError(() => classifier.add(sample, "new"), kind, message);
    expectError(() => classifier.classify(sample), kind, message);
  }
  expectError(() => series.add([[1], [2], [3]], 4), ValueError, "label is 4");
  expectError(() => series.remove("shaek"), ValueError, 'Did you mean "shake"?');
  expectError(() => series.remove(99), ValueError, "id is 99");
  expect([series.save(), strokes.save()]).toEqual(before);
  expectError(() => new Classifier({ kind: "sound" }), ValueError, '"series"');
  expectError(() => MatrixNet.load(before[0]), FormatError, "Use Classifier.load");
});

test("disposing frees its memory, even during a fit", async () => {
  const cycle = async () => {
    const classifier = await taught("stroke", examplesOf("stroke", 2, 1));
    const fit = classifier.fit();
    classifier.dispose();
    await expect(fit).rejects.toThrow(DisposedError);
    expectError(() => classifier.labels, DisposedError, "disposed");
  };
  await cycle();
  const before = memory().bytesInUse;
  for (let i = 0; i < 10; i++) await cycle();
  expect(memory().bytesInUse).toBeLessThanOrEqual(before + 10_000);
});
