/** Three significant digits. */
export function figure(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

export const times = (ratio: number) => `${figure(ratio)}×`;
export const percent = (share: number, digits = 0) => `${(100 * share).toFixed(digits)}%`;

/** Prints a Markdown table's head, and returns a function that prints a row. */
export function table(title: string, ...columns: string[]): (...cells: (string | number)[]) => void {
  console.log(`\n${title}\n\n| ${columns.join(" | ")} |\n|${" --- |".repeat(columns.length)}`);
  return (...cells) =>
    console.log(`| ${cells.map((cell) => (typeof cell === "number" ? figure(cell) : cell)).join(" | ")} |`);
}
