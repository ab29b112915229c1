import { readFileSync } from "node:fs";
import { ShapeError, ValueError, VaryingModel } from "modenet";
import { beforeAll, describe, expect, test } from "vitest";
import { expectError, matmul, randomSource, relativeDistance, times } from "./support.js";
import { duffing, duffings, heater, levels, noisy, oscillator, resonator, rooms, tank, tanks } from "./systems.js";

const fit = VaryingModel.fitDynamic;
const errorOf = (plant, record) => plant.evaluate(record).relativeError;
const squashing = { sensor: (value) => Math.tanh(value) };

describe("with default options", () => {
  test.each([1, 2, 3])("a tank runs free at a new valve, with seed %d", async (seed) => {
    const plant = await fit(tanks(), { seed });
    expect(errorOf(plant, tank(0.9, 7))).toBeLessThan(0.02);
    expect(plant.report.heldOutError).toBeLessThan(plant.report.linearError);
  });

  test("a Duffing oscillator runs free at new parameters, also while they move, and can be reduced", async () => {
    const records = duffings();
    const plant = await fit(records);
    const fixed = duffing(() => [1.2, 0.33], 50);
    expect(relativeDistance(plant.simulate([1.2, 0.33], fixed.inputs), fixed.outputs)).toBeLessThan(0.03);
    expect(errorOf(plant, fixed)).toBeLessThan(0.005);
    const later = plant.simulate([1.2, 0.33], fixed.inputs.slice(100), {
      initialOutputs: fixed.outputs.slice(100, 104),
    });
    expect(relativeDistance(later, fixed.outputs.slice(100))).toBeLessThan(0.01);
    expect(
      errorOf(
        plant,
        duffing((t) => [0.6 + t / 200, 0.55 - t / 800], 51),
      ),
    ).toBeLessThan(0.03);
    expect(errorOf(await plant.reduce({ ranks: 2, data: records }), fixed)).toBeLessThan(0.05);
    expect(errorOf(await plant.reduce({ ranks: 2 }), fixed)).toBeLessThan(0.05);
    expect(plant.simulate([2.01, 0.19], fixed.inputs).shape).toEqual([250, 1]);
  });

  test("noise on the outputs does not bias it, and the report tells the noise", async () => {
    const plant = await fit([noisy(resonator(2000, 1), 0.3)]);
    expect(errorOf(plant, resonator(1000, 2))).toBeLessThan(0.03);
    const measured = errorOf(plant, noisy(resonator(1000, 2), 0.3, 2));
    expect(plant.report.heldOutError / measured).toBeCloseTo(1, 0.5);
    expect(plant.report).toMatchObject({ order: 2, hidden: 0 });
  });

  test("it reaches a slow state", async () => {
    const plant = await fit([noisy(heater(4000, 1), 0.02)]);
    const { inputs, outputs } = heater(3000, 2);
    expect(relativeDistance(plant.simulate([], inputs), outputs)).toBeLessThan(0.03);
  });

  test("it finds a dead time", async () => {
    const plant = await fit([noisy(resonator(1000, 1, { delay: 12 }), 0.02)]);
    expect(errorOf(plant, resonator(500, 2, { delay: 12 }))).toBeLessThan(0.03);
  });

  test("it takes several inputs and outputs, in records of unequal length with missing samples", async () => {
    const random = randomSource();
    const records = [400, 37, 150].map((steps, i) => rooms(steps, i + 1));
    for (const row of records.flatMap(({ outputs }) => outputs)) if (random() < 0.4) row[random.below(2)] = Number.NaN;
    expect(errorOf(await fit(records), rooms(300, 9))).toBeLessThan(0.02);
  });

  test("it leaves out wild readings, and keeps its digits under a large offset", async () => {
    const raised = { sensor: (value) => 101_325 + Math.tanh(value) / 100 };
    const record = noisy(resonator(800, 1, raised), 1e-4);
    record.outputs[300] = -9999;
    record.outputs[555] += 0.05;
    const plant = await fit([record]);
    expect(plant.report.outliers).toEqual([300, 555]);
    expect(errorOf(plant, resonator(500, 2, raised))).toBeLessThan(0.05);
  });

  test("fifty rows give a model", async () => {
    expect(errorOf(await fit([noisy(resonator(50, 1), 0.05)]), resonator(300, 2))).toBeLessThan(0.15);
  });

  test("a system without inputs keeps to its cycle", async () => {
    const plant = await fit([oscillator(400)]);
    const { outputs } = oscillator(100, -2);
    const run = plant.simulate([], 100, { initialOutputs: outputs.slice(0, 10) });
    expect(relativeDistance(run, outputs)).toBeLessThan(0.05);
  });

  test("parameters that move in the records are learned", async () => {
    const moving = (seed) =>
      duffing((t) => [1.2 + 0.6 * Math.sin(seed + t / 40), 0.4 + 0.15 * Math.sin(t / 23 - seed)], seed);
    expect(errorOf(await fit([1, 2, 3, 4].map(moving)), moving(5))).toBeLessThan(0.05);
  });

  test("outputs that are only noise are called so, and a constant one is kept", async () => {
    const inputs = levels(400, 3, 1);
    const { report } = await fit([noisy({ inputs, outputs: inputs.map(() => 0) }, 1)]);
    expect(report.heldOutError).toBeGreaterThan(0.9);
    expect(report.warnings).toEqual([expect.stringContaining("may be noise")]);
    const still = await fit([{ inputs, outputs: inputs.map(() => 7) }]);
    expect(
      relativeDistance(
        still.simulate([], inputs),
        inputs.map(() => 7),
      ),
    ).toBeLessThan(1e-6);
  });
});

describe("a fitted model", () => {
  const unseen = resonator(300, 2, squashing);
  let plant;
  beforeAll(async () => {
    plant = await fit([noisy(resonator(800, 1, squashing), 0.01)]);
  });

  test("stays bounded under any inputs within the records' range", () => {
    for (const hold of [1, 6, 5000]) {
      const { data } = plant.simulate([], levels(20_000, hold, 3).map(Math.sign));
      expect(data.every((value) => Math.abs(value) < 3)).toBe(true);
    }
  });

  test("is scored only on the outputs that it was not given", () => {
    const run = plant.simulate([], unseen.inputs, { initialOutputs: unseen.outputs.slice(0, 250) }).data;
    const errors = unseen.outputs.slice(250).map((value, t) => value - run[250 + t]);
    expect(plant.evaluate(unseen, { given: 250 }).rmse).toBeCloseTo(Math.hypot(...errors) / Math.sqrt(50), 10);
  });

  test("steps as it simulates, from its start, from a history and from a kept state", () => {
    const stepper = plant.stepper();
    const stepThrough = (inputs) => inputs.map((input) => stepper.step([], [input])[0]);
    expect(stepThrough(unseen.inputs)).toEqual([...plant.simulate([], unseen.inputs).data]);

    const initialOutputs = unseen.outputs.slice(100, 120);
    stepper.reset({ inputs: unseen.inputs.slice(100, 120), outputs: initialOutputs });
    const { state } = stepper;
    const run = stepThrough(unseen.inputs.slice(120));
    expect(run).toEqual([...plant.simulate([], unseen.inputs.slice(100), { initialOutputs }).data.slice(20)]);
    expect(relativeDistance(run, unseen.outputs.slice(120))).toBeLessThan(0.05);
    stepper.state = state;
    expect(stepThrough(unseen.inputs.slice(120))).toEqual(run);
  });

  test("linearizes to what small departures from an equilibrium do", () => {
    const { a, b, c, d, state, output } = plant.linearize([], { input: [0.3] });
    expect(output[0]).toBeCloseTo(Math.tanh(0.6), 1);
    const stepper = plant.stepper();
    stepper.state = state;
    const small = 1e-5;
    let x = { shape: [state.length, 1], data: new Float64Array(state.length) };
    const departures = levels(30, 2, 4);
    const linear = departures.map((u) => {
      const y = matmul(c, x).data[0] + d.data[0] * u;
      x = { shape: x.shape, data: matmul(a, x).data.map((value, i) => value + b.data[i] * u) };
      return y;
    });
    const stepped = departures.map((u) => (stepper.step([], [0.3 + small * u])[0] - output[0]) / small);
    expect(relativeDistance(linear, stepped)).toBeLessThan(1e-3);
  });

  test("is the same after saving", () => {
    const loaded = VaryingModel.load(plant.save());
    const options = { initialOutputs: unseen.outputs.slice(0, 20) };
    expect(loaded.simulate([], unseen.inputs, options)).toEqual(plant.simulate([], unseen.inputs, options));
    expect([loaded.report, loaded.save()]).toEqual([plant.report, plant.save()]);
  });

  test("refuses bad calls, and a stepper keeps its state", () => {
    const stepper = plant.stepper();
    stepper.step([], [0.5]);
    const { state } = stepper;
    expectError(() => stepper.step([], [Number.NaN]), ValueError, "NaN");
    expectError(() => stepper.step([], [1, 2]), ShapeError, "input has 2 steps");
    expect(stepper.state).toEqual(state);
    expectError(() => plant.simulate([], [1], { initialOutputs: [1, 2] }), ShapeError, "initialOutputs has 2 steps");
    expectError(() => plant.linearize([]), ValueError, "constant input");
    expectError(() => plant.evaluate(unseen, { given: 300 }), ShapeError, "no outputs to score");
  });
});

test("given lags are honoured, and may differ by input", async () => {
  const mixed = await fit([rooms(300, 1)], { inputLags: [0, 3], hidden: 0 });
  expect(mixed.describe().dynamics.inputLags).toEqual([0, 3]);
  const plant = await fit([resonator(200, 1)], { inputLags: 1, outputLags: 2 });
  // The regressors are y[t−1], y[t−1] − y[t−2], u[t] and u[t−1].
  expect(plant.predict([], [0.5, 0.2, 0.9, -0.3]).data[0]).toBeCloseTo(1.5 * 0.5 - 0.7 * 0.3 - 0.4 * 0.3 - 0.5, 4);
});

test.each(["v1", "v2", "v3"])("a model of format %s steps as it simulates", (version) => {
  const plant = VaryingModel.load(
    readFileSync(new URL(`../fixtures/${version}/dynamic-model.safetensors`, import.meta.url)),
  );
  const [inputs, stepper] = [levels(20, 2, 1), plant.stepper()];
  expect(inputs.map((input) => stepper.step([0.6], [input])[0])).toEqual([...plant.simulate([0.6], inputs).data]);
});

test("a fit can be aborted", async () => {
  const controller = new AbortController();
  const onProgress = () => controller.abort(new Error("enough"));
  await expect(fit(tanks(), { signal: controller.signal, onProgress })).rejects.toThrow("enough");
});

const sound = resonator(40, 1);
test.each([
  ["records[0] has 2 steps", [{ inputs: [1, 2], outputs: [1, 2] }]],
  ["NaN", [{ ...sound, inputs: sound.inputs.with(3, Number.NaN) }]],
  ["Infinity", [{ ...sound, outputs: sound.outputs.with(3, Infinity) }]],
  ["a fit needs 10", [{ ...sound, outputs: sound.outputs.map((y, t) => (t < 5 ? y : Number.NaN)) }]],
  ["records[1]", [sound, rooms(40, 1)]],
  ["number of inputs", [{ ...sound, inputs: times(40, () => times(33, Math.sin)) }]],
  ["inputLags is", [sound], { inputLags: [1, 2] }],
  ["whole state", [sound], { outputLags: 2, order: 3 }],
  ['only the method "joint"', [sound], { method: "independent" }],
])("a bad fit is refused: %s", async (message, records, options) => {
  await expect(fit(records, options)).rejects.toThrow(message);
});
