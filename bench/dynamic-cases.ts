import { readFile } from "node:fs/promises";
import path from "node:path";
import { readCsv } from "modenet/io";
import { toRows } from "../examples/support/baselines.js";
import type { Trace } from "./tasks/dynamic.js";

/** A system's records. Each score is the mean RMS error of the free runs on some test records, times `factor`. */
export interface Case {
  name: string;
  training: Trace[];
  scores: { name: string; tests: Trace[]; factor: number }[];
  given: number;
}

const millivolts = 1000;

async function readTrace(file: string, inputs: string[], output: string, parameters?: string[]): Promise<Trace> {
  const table = await readCsv(await readFile(file));
  return {
    ...(parameters && { parameters: toRows(table.select(parameters)) }),
    inputs: toRows(table.select(inputs)),
    outputs: [...table.select([output]).data],
  };
}

const part = ({ inputs, outputs }: Trace, from: number, to?: number): Trace => ({
  inputs: inputs.slice(from, to),
  outputs: outputs.slice(from, to),
});

function deviationOf(values: number[]): number {
  const mean = values.reduce((a, b) => a + b) / values.length;
  return Math.hypot(...values.map((value) => value - mean)) / Math.sqrt(values.length);
}

export async function dynamicCases(folder: string): Promise<Case[]> {
  const file = (name: string) => path.join(folder, "dynamic", name);
  const tanks = (half: string) => readTrace(file("tanks.csv"), [`u${half}`], `y${half}`);
  const silverbox = await readTrace(file("silverbox.csv.gz"), ["V1"], "V2");
  const damper = await readTrace(file("mr_damper.csv.gz"), ["x", "v", "E"], "f");
  const drives = (cycle: string) =>
    Promise.all(
      [-20, -10, 0, 10, 25].map((celsius) =>
        readTrace(file(`drive_cycles/${cycle}_${celsius}C.csv.gz`), ["current_a"], "voltage_v", [
          "cell_temp_c",
          "soc_pct",
        ]),
      ),
    );
  return [
    {
      name: "Cascaded tanks",
      training: [await tanks("Est")],
      scores: [{ name: "V", tests: [await tanks("Val")], factor: 1 }],
      given: 50,
    },
    {
      name: "Silverbox",
      training: [part(silverbox, 40_650, 105_712)],
      scores: [
        { name: "multisine, mV", tests: [part(silverbox, 105_712, 127_400)], factor: millivolts },
        { name: "arrow, mV", tests: [part(silverbox, 100, 40_575)], factor: millivolts },
      ],
      given: 50,
    },
    {
      name: "Damper",
      training: [part(damper, 0, 2000)],
      scores: [
        {
          name: "over its standard deviation",
          tests: [part(damper, 2000)],
          factor: 1 / deviationOf(damper.outputs.slice(2000)),
        },
      ],
      given: 20,
    },
    {
      name: "Drive cycles",
      training: [...(await drives("cycle1")), ...(await drives("cycle2"))],
      scores: [{ name: "mV", tests: await drives("la92"), factor: millivolts }],
      given: 20,
    },
  ];
}
