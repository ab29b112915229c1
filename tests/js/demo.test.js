import { Classifier } from "modenet";
import { describe, expect, test } from "vitest";
import { tickLabels } from "../../web/src/shared/format.ts";
import { identifierOf, stemOf } from "../../web/src/shared/snippets.ts";
import { withStarterSet } from "../../web/src/teach/starter.ts";
import { recordsOf } from "../../web/src/varying/file/records.ts";
import { guessLayouts } from "../../web/src/varying/file/roles.ts";
import { roundValueAt } from "../../web/src/varying/span.ts";
import { sweeps, tank } from "../browser/demo/samples.js";
import { draw, figures, scribble } from "./gestures.js";
import { randomSource, times } from "./support.js";

test.for([
  [[441.95, 442, 442.05], "441.95 442 442.05"],
  [[-0.25, 0, 0.25, 0.5], "-0.25 0 0.25 0.5"],
  [[0.1 + 0.2, 0.4], "0.3 0.4"],
  [[1.7e9, 1.7e9 + 50], "1,700,000,000 1,700,000,050"],
  [[1e-5, 1.5e-5, 2e-5], "1e-5 1.5e-5 2e-5"],
  [[0.01, 1, 100], "0.01 1 100"],
])("the ticks %j are told apart", ([ticks, labels]) => {
  expect(tickLabels(ticks).join(" ")).toBe(labels);
});

test("a slider gives short values that still tell its steps apart, and its ends exactly", () => {
  const spans = [
    { low: 442.1, high: 442.158 },
    { low: -20, high: 25 },
    { low: 0.00142, high: 6000, log: true },
  ];
  for (const span of spans) {
    const values = times(101, (i) => roundValueAt(span, i / 100));
    expect([values[0], values.at(-1), new Set(values).size]).toEqual([span.low, span.high, 101]);
    expect(Math.max(...values.map((value) => `${value}`.length))).toBeLessThanOrEqual(9);
  }
});

test.for([
  ["cell 3.2V.csv.gz", "cell_3.2V", "cell_3_2V"],
  ['2"); //.CSV', "2", "model_2"],
  ["Kühlung.txt", "Kühlung", "K_hlung"],
  [".csv", "model", "model"],
])("the downloads of %s have safe names", ([name, stem, identifier]) => {
  expect([stemOf(name), identifierOf(stem)]).toEqual([stem, identifier]);
});

describe("the guess at a file's columns", () => {
  const random = randomSource(1);
  const shuffled = (rows) =>
    rows
      .map((row) => [random(), row])
      .sort(([a], [b]) => a - b)
      .map(([, row]) => row);
  const table = "table: parameter parameter input output";

  test.for([
    ["sweeps", "a b x y", sweeps(), table],
    ["shuffled sweeps", "a b x y", shuffled(sweeps()), table],
    ["sweeps with a blank", "a b x y", sweeps().with(3, [0, 1, Number.NaN, 0.5]), table],
    ["sweeps whose input jitters", "a b x y", sweeps().map((row) => row.with(2, row[2] + 0.1 * random())), table],
    ["sweeps whose set point jitters", "a b x y", sweeps().map((row) => row.with(0, row[0] + 0.1 * random())), table],
    ["scattered points", "a b x y", times(50, () => times(4, random)), table],
    ["numbered rows", "n a b x y", sweeps().map((row, i) => [i, ...row]), table.replace(":", ": ignore")],
    [
      "an input beside its logarithm",
      "a b x log y",
      sweeps().map(([a, b, x, y]) => [a, b, 10 ** x, x, y]),
      "table: parameter parameter input ignore output",
    ],
    ["a log in time", "time inflow level", tank(), "series: time input output"],
    [
      "several runs, each under its own conditions",
      "run valve time inflow level",
      [1, 2, 3].flatMap((run) => tank(100).map((row) => [run, run / 4, ...row])),
      "series: ignore parameter time input output",
    ],
    ["responses that nothing drives", "a b time y", sweeps(), table],
    [
      "sweeps with their output first",
      "y a b x",
      sweeps().map(([a, b, x, y]) => [y, a, b, x]),
      "table: output parameter parameter input",
    ],
    [
      "sweeps with the time of each row",
      "time a b x y",
      sweeps().map((row, i) => [60 * i, ...row]),
      table.replace(":", ": ignore"),
    ],
    [
      "a single sweep",
      "rpm flow head",
      times(30, (i) => [1500, i / 2, 40 - i ** 2 / 90]),
      "table: parameter input output",
    ],
    ["one without a clock", "y u", tank().map(([, u, y]) => [y, u]), "series: output input"],
    [
      "two experiments side by side",
      "uFit uTest yFit yTest",
      tank().map(([, u, y]) => [u, 2 * u, y, 2 * y]),
      "series: input ignore output ignore",
    ],
  ])("for %s", ([, header, rows, expected]) => {
    const names = header.split(" ");
    const { kind, layouts } = guessLayouts(
      names,
      names.map((_, j) => rows.map((row) => row[j])),
    );
    expect(`${kind}: ${layouts[kind].roles.join(" ")}`).toBe(expected);
  });
});

test("a time series is split where its clock goes back or jumps, and a gap keeps its place", () => {
  const time = [...times(20, (t) => t), ...times(30, (t) => t), ...times(5, (t) => 100 + t)];
  const { records, input, output, notes } = recordsOf({
    ...{ time: [time], parameter: [], input: [time.with(3, Number.NaN)], output: [time] },
    rowCount: time.length,
    rowNumber: (row) => row + 2,
  });
  expect(records.map((rows) => [rows[0], rows.length])).toEqual([
    [0, 20],
    [20, 30],
  ]);
  expect([input[0][3], output[0][3]]).toEqual([2, Number.NaN]);
  expect(notes.join(" ")).toMatch(/2 records.*1 row \(row 5\).*too short a record: 5 rows/);
});

test("the starter set reads another simulated hand, and refuses most scribbles", async () => {
  using classifier = new Classifier({ kind: "stroke" });
  for (const { name, examples } of withStarterSet([])) for (const { sample } of examples) classifier.add(sample, name);
  await classifier.fit();
  const random = randomSource(5);
  const shareRead = (make, label) =>
    times(100, make).filter((each) => classifier.classify(each).label === label).length / 100;
  for (const [label, figure] of Object.entries({ circle: figures.circle, tick: figures.tick, Z: figures.zigzag }))
    expect(
      shareRead(() => draw(figure, random), label),
      label,
    ).toBeGreaterThan(0.85);
  expect(shareRead(() => scribble(random), null)).toBeGreaterThan(0.8);
});
