const mean = (/** @type {number[]} */ values) => values.reduce((a, b) => a + b, 0) / values.length;

/**
 * The RMS, over the outputs, of each one's RMS error over its standard deviation.
 * @param {number[][]} predicted
 * @param {number[][]} actual
 */
export function relativeError(predicted, actual) {
  const shares = (actual[0] ?? []).map((_, j) => {
    const column = actual.map((row) => row[j] ?? 0);
    const centre = mean(column);
    return (
      mean(column.map((value, i) => (value - (predicted[i]?.[j] ?? 0)) ** 2)) /
      mean(column.map((value) => (value - centre) ** 2))
    );
  });
  return Math.sqrt(mean(shares));
}

/** From real and imaginary parts to log modulus and phase. @param {number[]} z */
export function toPolar([re = 0, im = 0]) {
  return [Math.log(Math.hypot(re, im)), Math.atan2(im, re)];
}

/** The RMS of |Ẑ − Z| / |Z|, from log moduli and phases. @type {typeof relativeError} */
export function complexError(predicted, actual) {
  const squares = actual.map(([logModulus = 0, phase = 0], i) => {
    const [otherLog = 0, otherPhase = 0] = predicted[i] ?? [];
    const ratio = Math.exp(otherLog - logModulus);
    return ratio * ratio - 2 * ratio * Math.cos(otherPhase - phase) + 1;
  });
  return Math.sqrt(mean(squares));
}
