import { formatShape } from "../tensor.js";
import type { LayerInfo, Shape } from "./types.js";

export function summarise(input: Shape, layers: LayerInfo[], parameterCount: number): string {
  const rows = [
    ["layer", "kind", "output", "activation", "weights"],
    ["input", "", formatShape(input), "", ""],
    ...layers.map((layer) => [
      layer.name,
      layer.kind + (layer.residual ? ", residual" : ""),
      formatShape(layer.shape),
      layer.activation,
      `${layer.parameterCount}`,
    ]),
    ["total", "", "", "", `${parameterCount}`],
  ];
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const pad = (cell: string, column: number) =>
    column === 4 ? cell.padStart(widthOf(column)) : cell.padEnd(widthOf(column));
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
