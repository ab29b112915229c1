// Simulated dynamic systems. Each gives a record.
import { combinations, evenly, randomSource, times } from "./support.js";

/** Random levels between −1 and 1, each held for so many steps. */
export function levels(steps, hold, seed) {
  const random = randomSource(seed);
  const values = times(Math.ceil(steps / hold), () => 2 * random() - 1);
  return times(steps, (t) => values[Math.floor(t / hold)]);
}

export function noisy(record, deviation, seed = 1) {
  const random = randomSource(seed);
  return { ...record, outputs: record.outputs.map((value) => value + deviation * random.normal()) };
}

/** A tank whose outflow grows with the root of its level. */
export function tank(valve, seed, steps = 200) {
  const inputs = times(steps, (t) => 1 + Math.sin(seed * Math.floor(t / 10) ** 2) / 2);
  let level = 1;
  const outputs = inputs.map((inflow) => (level += 0.2 * (inflow - valve * Math.sqrt(level))));
  return { parameters: [valve], inputs, outputs };
}

export const tanks = () => [0.6, 0.8, 1, 1.2].map((valve, i) => tank(valve, i + 1));

/** y[t] = 1.5·y[t−1] − 0.7·y[t−2] + 0.4·u[t−delay], seen through a sensor. */
export function resonator(steps, seed, { delay = 1, sensor = (value) => value } = {}) {
  const inputs = levels(steps, 4, seed);
  const past = [0, 0];
  for (let t = 0; t < steps; t++) past.push(1.5 * past.at(-1) - 0.7 * past.at(-2) + 0.4 * (inputs[t - delay] ?? 0));
  return { inputs, outputs: past.slice(2).map(sensor) };
}

/** A heater whose case follows in 3 steps, and whose block in 300. */
export function heater(steps, seed) {
  const slow = levels(steps, 400, seed + 100);
  const inputs = levels(steps, 15, seed).map((value, t) => value + slow[t]);
  let [quick, block] = [0, 0];
  const outputs = inputs.map((power) => {
    quick += (power - quick) / 3;
    block += (power - block) / 300;
    return quick + 3 * block;
  });
  return { inputs, outputs };
}

/** Two coupled rooms, each with a heater. The second's is not linear. */
export function rooms(steps, seed) {
  const [first, second] = [levels(steps, 9, seed), levels(steps, 13, seed + 50)];
  let [a, b] = [0, 0];
  const inputs = first.map((value, t) => [value, second[t]]);
  const outputs = inputs.map(([u, v]) => {
    [a, b] = [a + 0.2 * (u - a) + 0.1 * (b - a), b + 0.15 * (v + v * v - b) + 0.1 * (a - b)];
    return [20 + a, 1000 * b];
  });
  return { inputs, outputs };
}

export function duffing(parametersAt, seed) {
  const random = randomSource(seed);
  const [parameters, inputs, outputs] = [[], [], []];
  for (let t = 0, [x, v, force] = [0, 0, 0]; t < 250; t++) {
    const [stiffness, damping] = parametersAt(t);
    if (t % 6 === 2) force = 3 * random() - 1.5;
    parameters.push([stiffness, damping]);
    inputs.push(force);
    outputs.push(x);
    for (let k = 0; k < 40; k++) {
      v += 0.005 * (force - damping * v - stiffness * x - x ** 3);
      x += 0.005 * v;
    }
  }
  return { parameters, inputs, outputs };
}

export const duffings = () =>
  combinations([evenly(0.5, 2, 4), evenly(0.2, 0.6, 3)]).map((p, i) => ({ ...duffing(() => p, i + 1), parameters: p }));

/** A van der Pol oscillator, which has no input. */
export function oscillator(steps, x = 2) {
  let v = 0;
  const outputs = times(steps, () => {
    for (let k = 0; k < 30; k++) {
      v += 0.01 * ((1 - x * x) * v - x);
      x += 0.01 * v;
    }
    return x;
  });
  return { outputs };
}

/** Between them they have every layout of a state: records, options, and a record to run. */
export const systemsToExport = [
  ["a parameter and many members", tanks(), {}, tank(0.9, 7)],
  ["two inputs and outputs", [rooms(300, 1)], { members: 2, inputLags: [0, 2] }, rooms(200, 2)],
  ["lags for its state", [resonator(200, 1)], { outputLags: 2, hidden: 0 }, resonator(200, 2)],
  ["no input", [oscillator(200)], { members: 1 }, oscillator(40)],
];
