import type { Rows } from "../examples/support/baselines.js";
import { noise } from "./networks.js";

/** A simulated system, measured on a grid of parameters. */
export interface System {
  name: string;
  grid: number[][];
  xs: number[];
  respond(p: number[], x: number): number;
}

export const evenly = (low: number, high: number, count: number) =>
  Array.from({ length: count }, (_, i) => low + ((high - low) * i) / (count - 1));
export const centres = (grid: number[][]) =>
  grid.map((axis) => axis.slice(1).map((value, i) => (value + (axis[i] as number)) / 2));
export const pointsOf = (grid: number[][]) =>
  grid.reduce<number[][]>((all, axis) => all.flatMap((start) => axis.map((value) => [...start, value])), [[]]);

export function measure({ xs, respond }: System, grid: number[][]): Rows {
  const rows = pointsOf(grid).flatMap((p) => xs.map((x) => ({ p, x })));
  return {
    parameters: rows.map(({ p }) => p),
    inputs: rows.map(({ x }) => [x]),
    outputs: rows.map(({ p, x }) => [respond(p, x)]),
  };
}

export const dampedSine: System = {
  name: "Damped sine",
  grid: [evenly(1, 2.5, 9), evenly(0, 1.5, 7)],
  xs: evenly(-1, 1, 64),
  respond: ([frequency = 0, decay = 0], x) => Math.sin(frequency * Math.PI * x) * Math.exp(-decay * (x + 1)),
};

export const systems: System[] = [
  dampedSine,
  {
    name: "Motor torque (N·m) against slip, over volts × rotor ohms",
    grid: [evenly(200, 440, 5), evenly(0.2, 1, 7)],
    xs: evenly(0.01, 1, 50),
    respond: ([volts = 0, ohms = 0], slip) =>
      (volts * volts * (ohms / slip)) / (157 * ((0.4 + ohms / slip) ** 2 + 1.7)),
  },
  {
    name: "Reactor concentration (mol/m³) against seconds, over kelvin × feed",
    grid: [evenly(300, 360, 7), evenly(200, 1200, 6)],
    xs: evenly(0, 600, 50),
    respond: ([kelvin = 0, feed = 0], time) =>
      feed / (1 + 1e-5 * Math.exp(4500 * (1 / 330 - 1 / kelvin)) * feed * time),
  },
  {
    name: "Transistor current (A) against gate volts, over kelvin × drain volts × body volts",
    grid: [evenly(250, 400, 4), evenly(0.2, 1.4, 5), evenly(0, 1, 4)],
    xs: evenly(0, 2.5, 40),
    respond([kelvin = 0, drain = 0, body = 0], gate) {
      const thermal = 8.617e-5 * kelvin;
      const pinch = (gate - 0.7 + 0.001 * (kelvin - 300) - 0.5 * (Math.sqrt(0.7 + body) - Math.sqrt(0.7))) / 1.3;
      const current = (volts: number) => Math.log1p(Math.exp(volts / (2 * thermal))) ** 2;
      return 2.6e-3 * (300 / kelvin) ** 1.5 * thermal ** 2 * (current(pinch) - current(pinch - drain));
    },
  },
];

/** x″ + damping·x′ + stiffness·x + x³ = u, sampled every 0.2 s under a force that jumps at random. */
export function duffing(parameters: number[], seed: number, amplitude: number) {
  const [stiffness = 0, damping = 0] = parameters;
  const random = noise(800, seed);
  let [x, v, force] = [0, 0, 0];
  const steps = Array.from({ length: 400 }, (_, t) => {
    if (t > 1 && (random[t] as number) < 0.2) force = amplitude * (2 * (random[400 + t] as number) - 1);
    const step = { force, x };
    for (let k = 0; k < 200; k++) {
      v += 0.001 * (force - damping * v - stiffness * x - x ** 3);
      x += 0.001 * v;
    }
    return step;
  });
  return { parameters, inputs: steps.map((step) => step.force), outputs: steps.map((step) => step.x) };
}
