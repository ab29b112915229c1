import { FormatError, ValueError } from "../../errors.js";
import { describe, nearest, refuse } from "../../options.js";

/** A message lists no more names than this, as a table may have thousands. */
const mostListed = 12;

const fold = (name: string) =>
  name
    .toLowerCase()
    .normalize()
    .replace(/[\s_]+/g, " ")
    .trim();

function describeUnknownColumn(columns: string[], wanted: string): string {
  const near = nearest(wanted, columns);
  const more = columns.length > mostListed ? ` and ${columns.length - mostListed} more` : "";
  const list = `The columns are ${columns.slice(0, mostListed).map(describe).join(", ")}${more}.`;
  return `There is no column ${describe(wanted)}. ${near === undefined ? list : `Did you mean ${describe(near)}?`}`;
}

/** Makes the function that finds a column by its position or its name. An exact name wins over one in another case. */
export function columnFinder(columns: string[]): (wanted: string | number) => number {
  const positionsBy = (keyOf: (name: string) => string) => {
    const positions = new Map<string, number[]>();
    for (const [position, name] of columns.entries()) {
      const key = keyOf(name);
      if (!positions.get(key)?.push(position)) positions.set(key, [position]);
    }
    return positions;
  };
  const [exact, folded] = [positionsBy((name) => name), positionsBy(fold)];
  return (wanted) => {
    if (typeof wanted === "number" && columns[wanted] !== undefined) return wanted;
    if (typeof wanted !== "string") refuse("A column", wanted, `a name, or a position below ${columns.length}`);
    const matches = exact.get(wanted) ?? folded.get(fold(wanted));
    if (!matches) throw new ValueError(describeUnknownColumn(columns, wanted));
    if (matches.length === 1) return matches[0] as number;
    throw new FormatError(
      `Columns ${matches.slice(0, 2).join(" and ")} are both called ${describe(wanted)}. Select one by its position.`,
    );
  };
}
