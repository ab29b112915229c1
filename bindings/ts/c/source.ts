const valuesPerLine = 8;
// Nine digits always give a float32 back.
const mostDigits = 9;

/** The shortest literal that is this float32. */
export function float(value: number): string {
  const rounded = Math.fround(value);
  if (!Number.isFinite(rounded)) return rounded > 0 ? "HUGE_VALF" : "-HUGE_VALF";
  let digits = 1;
  while (digits < mostDigits && Math.fround(Number(rounded.toPrecision(digits))) !== rounded) digits++;
  const text = String(Number(rounded.toPrecision(digits)));
  return /[.e]/.test(text) ? `${text}f` : `${text}.0f`;
}

/**
 * A user's text, quoted for a comment. Escapes stand for what would end the comment, open another, make a trigraph, or
 * hide or reorder the source.
 */
export function quoted(text: string): string {
  return JSON.stringify(text).replace(/(?<=\*)\/|\/(?=\*)|(?<=\?)\?|[\p{C}\p{Zl}\p{Zp}]/gu, (found) =>
    found
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join(""),
  );
}

/** Gathers the parts of a header, whose every name starts with one prefix. */
export class Source {
  readonly #prefix: string;
  readonly #tables: string[] = [];
  readonly #functions = new Map<string, string>();
  /** The length of each of predict's own arrays. */
  readonly arrays = new Map<string, number>();
  /** The statements of predict. */
  readonly body: string[] = [];

  constructor(prefix: string) {
    this.#prefix = prefix;
  }

  /** Defines a constant array, and returns its name. */
  table(label: string, values: ArrayLike<number>, type: "float" | "int" = "float"): string {
    const name = `${this.#prefix}_${label.replaceAll(".", "_")}`;
    const literals = Array.from(values, type === "float" ? float : String);
    const lines = Array.from({ length: Math.ceil(literals.length / valuesPerLine) }, (_, line) =>
      literals.slice(line * valuesPerLine, (line + 1) * valuesPerLine).join(", "),
    );
    this.#tables.push(`static const ${type} ${name}[${literals.length}] = {\n  ${lines.join(",\n  ")}\n};`);
    return name;
  }

  /** A call of a helper, which is defined once. In its text, NAME stands for its name. */
  call([label, definition]: readonly [string, string], ...values: (string | number)[]): string {
    const name = `${this.#prefix}_${label}`;
    this.#functions.set(name, definition.replace("NAME", name));
    return `${name}(${values.join(", ")})`;
  }

  /** Makes one of predict's arrays at least so long, and returns its name. */
  array(name: string, length: number): string {
    this.arrays.set(name, Math.max(length, this.arrays.get(name) ?? 0));
    return name;
  }

  /** Adds a statement for each `i` below the count. */
  forEach(count: number, statement: string): void {
    this.body.push(`for (int i = 0; i < ${count}; ++i) ${statement};`);
  }

  section(title: string): void {
    this.body.push("", `/* ${title} */`);
  }

  get definitions(): string[] {
    return [...this.#tables, ...this.#functions.values()];
  }
}
