export type DecimalMark = "." | ",";

function pattern(mark: DecimalMark): RegExp {
  const [point, other] = mark === "." ? ["\\.", ","] : [",", "\\."];
  const whole = `(?:\\d+|[1-9]\\d{0,2}(?:[${other}'’ \\u00a0\\u202f]\\d{3})+)`;
  return new RegExp(`^[-+−]?(?:${whole}(?:${point}\\d*)?|${point}\\d+)(?:[eEdD][-+−]?\\d+)?$`);
}

const patterns = { ".": pattern("."), ",": pattern(",") };

/** NaN if the cell is no number with that decimal mark. Thousands may be grouped. */
export function parseNumber(cell: string, mark: DecimalMark): number {
  if (!patterns[mark].test(cell)) return Number.NaN;
  const plain = mark === "." ? Number(cell) : Number.NaN;
  if (!Number.isNaN(plain)) return plain;
  const digits = cell.replace(mark === "." ? /[,'’\s]/g : /[.'’\s]/g, "");
  return Number(digits.replace(",", ".").replaceAll("−", "-").replace(/d/i, "e"));
}

export function looksNumeric(cell: string): boolean {
  return patterns["."].test(cell) || patterns[","].test(cell);
}

/** The mark that some cell can only be read with, if the cells agree on one. */
export function evidentMark(cells: Iterable<string>): DecimalMark | undefined {
  const counts = { ".": 0, ",": 0 };
  for (const cell of cells) {
    const withPoint = patterns["."].test(cell);
    if (withPoint !== patterns[","].test(cell)) counts[withPoint ? "." : ","]++;
  }
  return counts["."] === counts[","] ? undefined : counts["."] > counts[","] ? "." : ",";
}
