import { combinations, randomSource, times } from "../../js/support.js";

export const csvOf = (names, rows, delimiter = ",") => [names, ...rows].map((row) => row.join(delimiter)).join("\n");

/** Simulated sweeps of x, at 5 × 3 operating points. */
export function sweeps(seed = 1) {
  const random = randomSource(seed);
  return combinations([[0, 1, 2, 3, 4], [1, 2, 3], times(14, (x) => x)]).map(([a, b, x]) => [
    ...[a, b, x],
    b * Math.tanh(x / 4 - a / 3) + 0.005 * random.normal(),
  ]);
}

/** A simulated tank, as rows of time, inflow and level. */
export function tank(steps = 500) {
  const random = randomSource(2);
  let [inflow, level] = [1, 1];
  return times(steps, (t) => {
    if (t % 20 === 0) inflow = 0.2 + 1.8 * random();
    level += 0.3 * (inflow - Math.sqrt(level)) * (1 + inflow);
    return [t / 2, inflow, level + 0.005 * random.normal()];
  });
}

export const seven = [
  [0.06, 0.06],
  [0.24, 0.06],
  [0.12, 0.32],
];

export const tick = [
  [0.2, 0.5],
  [0.4, 0.8],
  [0.8, 0.2],
];
