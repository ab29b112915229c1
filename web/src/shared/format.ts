// Outside these powers of ten, a number is shorter with an exponent.
const plainPowers = { low: -3, high: 6 };
const mostDigits = 15;

const powerOf = (value: number) => Math.floor(Math.log10(Math.abs(value)));

/** With so many significant digits, and no trailing zeros. */
export function rounded(value: number, digits = 3): string {
  if (!Number.isFinite(value)) return "–";
  const short = Number(value.toPrecision(digits));
  const power = short === 0 ? 0 : powerOf(short);
  const isPlain = power >= plainPowers.low && power < Math.max(plainPowers.high, digits + 3);
  return isPlain ? formatOf(digits).format(short) : short.toExponential();
}

// Making a format takes far longer than using one.
const formats: Intl.NumberFormat[] = [];
function formatOf(digits: number): Intl.NumberFormat {
  formats[digits] ??= new Intl.NumberFormat("en", { maximumSignificantDigits: digits });
  return formats[digits];
}

/** The significant digits that tell `value` from a number `step` away. */
export function digitsFor(value: number, step: number): number {
  return Math.min(Math.max(powerOf(value) - powerOf(step) + 1 || 1, 1), mostDigits);
}

/** An axis's labels, with as many digits as keep each apart from its neighbours. */
export function tickLabels(ticks: number[]): string[] {
  return ticks.map((tick, i) => {
    const step = tick - (ticks[i - 1] ?? ticks[1] ?? 0);
    // A step such as 0.25 has a second digit.
    return rounded(tick, Math.min(digitsFor(tick, step) + 1, mostDigits));
  });
}

export const count = (value: number) => rounded(value, mostDigits);
export const counted = (value: number, noun: string) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share = Number.NaN) => (Number.isFinite(share) ? `${rounded(100 * share, 2)}%` : "–");
export const seconds = (value?: number) => (value === undefined ? "–" : `${value.toFixed(2)} s`);
