export type DecimalMark = "." | ",";

/** What a cell holds. It is stored with the cell, since only the whole column shows which decimal mark is in use. */
export const Kind = {
  missing: 0,
  text: 1,
  /** The same number with either decimal mark, as "12" is. */
  whole: 2,
  /** A number only with a decimal point, as "1.5" and "1,234.5" are. */
  point: 3,
  comma: 4,
  /** "1.234": a decimal, or a number in thousands. */
  pointOrThousands: 5,
  commaOrThousands: 6,
} as const;

// A cell's form is one byte: its kind in the low three bits, then its sign, then how many of its digits are decimals.
const kindMask = 0b111;
const negativeBit = 0b1000;
const decimalsShift = 4;
/** Up to so many digits are exact in a double, and so is their division by a power of ten once it is rounded. */
const exactDigits = 15;
const groupDigits = 3;

export const kindOf = (form: number) => form & kindMask;

const [plus, comma, minus, point, zero, nine] = [0x2b, 0x2c, 0x2d, 0x2e, 0x30, 0x39];

function pattern(mark: DecimalMark): RegExp {
  const [decimal, other] = mark === "." ? ["\\.", ","] : [",", "\\."];
  const plain = `(?:\\d+(?:${decimal}\\d*)?|${decimal}\\d+)(?:[eEdD][-+−]?\\d+)?`;
  const grouped = `[1-9]\\d{0,2}(?:[${other}'’ \\u00a0\\u2009\\u202f]\\d{3})+(?:${decimal}\\d*)?`;
  return new RegExp(`^[-+−]?(?:${plain}|${grouped})$`);
}

const patterns = { ".": pattern("."), ",": pattern(",") };

export const looksNumeric = (cell: string) => patterns["."].test(cell) || patterns[","].test(cell);

/** What people and programs write where they have no value. "Na" is left to sodium. */
export const isMissing = (cell: string) =>
  cell !== "Na" && /^(|n\/?a|n\.a\.|<na>|null|none|[-+]?nan|#n\/a|#[a-z/0]+[!?]|[-–—?.]|--)$/i.test(cell);

/** Whether a cell is a name or a label, and neither a number nor something that stands in for one. */
export const isWord = (cell: string) => !looksNumeric(cell) && !isMissing(cell) && !/^[-+]?inf(inity)?$/i.test(cell);

/** Cells as a form and a magnitude each. A plain number's magnitude is its digits as an integer, which packs well. */
export interface Cells {
  forms: Uint8Array;
  magnitudes: Float64Array;
}

/** For what is not a short plain number: exponents, grouped thousands, many digits and text. */
function parseUnusual(cell: string, into: Cells, index: number): number {
  const withPoint = patterns["."].test(cell);
  const withComma = !(withPoint && cell.includes(".")) && patterns[","].test(cell);
  if (!withPoint && !withComma) return isMissing(cell) ? Kind.missing : Kind.text;
  let value = withPoint ? Number(cell) : Number.NaN;
  if (Number.isNaN(value)) {
    const digits = cell.replace(withPoint ? /[,'’\s]/g : /[.'’\s]/g, "");
    value = Number(digits.replace(",", ".").replaceAll("−", "-").replace(/d/i, "e"));
  }
  if (!Number.isFinite(value)) return Kind.text;
  into.magnitudes[index] = Math.abs(value);
  const kind = withPoint && withComma ? Kind.whole : withPoint ? Kind.point : Kind.comma;
  return kind | (1 / value < 0 ? negativeBit : 0);
}

/** Reads the cell between `start` and `end` into one place of `into`, and gives its kind. */
export function parseCell(text: string, start: number, end: number, into: Cells, index: number): number {
  const sign = start < end ? text.charCodeAt(start) : 0;
  const isNegative = sign === minus || sign === 0x2212; // The second is the typographer's minus.
  const first = isNegative || sign === plus ? start + 1 : start;
  let magnitude = 0;
  let markAt = -1;
  let at = first;
  for (; at < end; at++) {
    const code = text.charCodeAt(at);
    if (code >= zero && code <= nine) magnitude = 10 * magnitude + (code - zero);
    else if (markAt < 0 && (code === point || code === comma)) markAt = at;
    else break;
  }

  const digits = end - first - (markAt < 0 ? 0 : 1);
  let form: number = Kind.whole;
  if (at < end || digits < 1 || digits > exactDigits) {
    into.magnitudes[index] = 0;
    form = start === end ? Kind.missing : parseUnusual(text.slice(start, end), into, index);
  } else {
    into.magnitudes[index] = magnitude;
    if (markAt >= 0) {
      const decimals = end - markAt - 1;
      const mayBeGrouped =
        decimals === groupDigits && markAt > first && markAt - first <= groupDigits && text.charCodeAt(first) !== zero;
      if (text.charCodeAt(markAt) === point) form = mayBeGrouped ? Kind.pointOrThousands : Kind.point;
      else form = mayBeGrouped ? Kind.commaOrThousands : Kind.comma;
      form |= decimals << decimalsShift;
    }
    if (isNegative) form |= negativeBit;
  }
  into.forms[index] = form;
  return kindOf(form);
}

function divisorsFor(decimalKinds: number[], groupedKind?: number): Float64Array {
  return Float64Array.from({ length: 256 }, (_, form) => {
    const sign = form & negativeBit ? -1 : 1;
    if (kindOf(form) === Kind.whole || kindOf(form) === groupedKind) return sign;
    return decimalKinds.includes(kindOf(form)) ? sign * Number(`1e${form >> decimalsShift}`) : Number.NaN;
  });
}

/** For each form, what its magnitude is divided by to give the number. NaN if it is no number with that mark. */
export const divisors = {
  ".": divisorsFor([Kind.point, Kind.pointOrThousands], Kind.commaOrThousands),
  ",": divisorsFor([Kind.comma, Kind.commaOrThousands], Kind.pointOrThousands),
  unknown: divisorsFor([]),
};
