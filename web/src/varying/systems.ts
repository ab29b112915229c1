import { evenly } from "../shared/numbers.js";
import type { Curve } from "./study.js";

export interface System {
  names: { names: string[]; inputNames: string[]; outputNames: string[] };
  /** Each parameter's measured values, evenly spaced. */
  grid: number[][];
  /** The values of the one input. */
  xs: number[];
  /** The outputs at each x. */
  respond(p: number[], xs: number[]): number[][];
  /** The labels of the plot's axes, and the plot of some outputs. */
  axes: [x: string, y: string];
  curveOf(xs: number[], outputs: number[][]): Curve;
}

/** A resistor, a depressed arc of charge transfer and a diffusion tail, all of which slow down in the cold. */
const battery: System = {
  names: {
    names: ["Temperature (°C)", "Charge (%)"],
    inputNames: ["log10 of frequency (Hz)"],
    outputNames: ["ln of |Z| (mΩ)", "Phase (rad)"],
  },
  axes: ["Re Z (mΩ)", "−Im Z (mΩ)"],
  grid: [evenly(-20, 40, 7), evenly(10, 100, 6)],
  xs: evenly(-2, 3.2, 40),
  respond([celsius = 0, percent = 0], logFrequencies) {
    const slowness = Math.exp(3500 * (1 / (celsius + 273.15) - 1 / 298.15));
    const charge = percent / 100;
    return logFrequencies.map((logFrequency) => {
      const omega = 2 * Math.PI * 10 ** logFrequency;
      const depressed = (omega * 0.004 * slowness) ** 0.8;
      const [re, im] = [1 + depressed * Math.cos(0.4 * Math.PI), depressed * Math.sin(0.4 * Math.PI)];
      const arc = (9 * slowness * (1 + 2 * Math.exp(-4 * charge))) / (re * re + im * im);
      const tail = (2 * Math.sqrt(slowness) * (1.5 - charge)) / Math.sqrt(omega);
      const z = [20 * slowness ** 0.2 + arc * re + tail, -arc * im - tail] as const;
      // Impedance spans a wide range, so the model learns its log modulus and phase.
      return [Math.log(Math.hypot(...z)), Math.atan2(z[1], z[0])];
    });
  },
  curveOf: (_, outputs) => ({
    x: outputs.map(([logModulus = 0, phase = 0]) => Math.exp(logModulus) * Math.cos(phase)),
    y: outputs.map(([logModulus = 0, phase = 0]) => -Math.exp(logModulus) * Math.sin(phase)),
  }),
};

/** A mass of 1 kg on a stiffening spring, let go from 1 m. */
const oscillator: System = {
  names: { names: ["Stiffness (N/m)", "Damping (N·s/m)"], inputNames: ["Time (s)"], outputNames: ["Displacement (m)"] },
  axes: ["Time (s)", "Displacement (m)"],
  grid: [evenly(0.5, 2.5, 9), evenly(0.2, 1, 6)],
  xs: evenly(0, 8, 65),
  respond([stiffness = 0, damping = 0], times) {
    const step = 1 / 512;
    let [x, v, t] = [1, 0, 0];
    return times.map((time) => {
      for (; t < time; t += step) {
        v -= step * (damping * v + stiffness * x + x ** 3);
        x += step * v;
      }
      return [x];
    });
  },
  curveOf: (times, outputs) => ({ x: times, y: outputs.flat() }),
};

export const systems = { battery, oscillator };
