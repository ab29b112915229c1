import { outputShapeOf, type VaryingParts } from "../export/model.js";
import type { MatrixNet } from "../network/matrix-net.js";
import type { Shape } from "../network/types.js";
import { formatShape, sizeOf } from "../tensor.js";
import type { ColumnRange } from "../varying/types.js";
import { quoted } from "./source.js";

// More columns than this, if they have no names, are an image's.
const mostListedColumns = 64;

const figure = (value: number) => String(Number(value.toPrecision(7)));

function columnsOf(array: string, shape: Shape, names?: readonly string[], ranges: ColumnRange[] = []): string[] {
  const span = (range?: ColumnRange) => range && `measured from ${figure(range.low)} to ${figure(range.high)}`;
  const line = (...parts: (string | undefined)[]) => `  ${parts.filter(Boolean).join("  ")}`;
  const size = sizeOf(shape);
  if (size === 0) return [line(array, "There are none. Pass NULL.")];
  if (!names && (ranges.length === 0 || shape.length > 1 || size > mostListedColumns))
    return [line(`${array}[${size}]`, shape.length > 1 ? `${formatShape(shape)}, row-major` : "", span(ranges[0]))];
  return Array.from({ length: size }, (_, i) =>
    line(`${array}[${i}]`, names && quoted(names[i] as string), span(ranges[i])),
  );
}

/** The lines that tell a reader how to call the model. */
export function columnsComment(net: MatrixNet, varying?: VaryingParts): string[] {
  const dynamics = varying?.dynamics;
  return [
    ...(varying ? columnsOf("parameters", [varying.intervals.length], varying.names, varying.ranges.parameters) : []),
    ...columnsOf(
      "inputs",
      dynamics ? [dynamics.inputs] : net.config.input,
      varying?.inputNames,
      varying?.ranges.inputs,
    ),
    ...columnsOf("outputs", dynamics ? [dynamics.outputs] : outputShapeOf(net), varying?.outputNames),
    "",
    `All are in the data's own units${"classes" in net.config.output ? ", and the outputs are the classes' probabilities" : ""}.`,
    ...(dynamics ? ["Reset a state once, and then step it once for each sample."] : []),
    ...(varying?.intervals.length ? ["A parameter outside its range counts as the nearest end."] : []),
    ...(varying?.ranges.inputs.length ? ["An input may go a little further, and is then held too."] : []),
  ];
}
