import type { Transforms, VaryingReport } from "./types.js";

/** What a fit found. An error that is not known is left out, so that this is JSON. */
export interface Findings {
  trainingError?: number | undefined;
  heldOutError?: number | undefined;
  rowError?: number | undefined;
  reductionError?: number | undefined;
  /** Whether whole operating points could be held out. */
  heldOutPoints: boolean;
  outliers: number[];
  /** Only a dynamic fit has these. */
  linearError?: number | undefined;
  order?: number;
  hidden?: number;
  idleInputs?: number[];
}

// With this relative error, a quarter of the variance is unexplained.
const poorError = 0.5;
// A model that misses its own rows by so many times their noise, and by more than a trifle, has not learned them.
const timesTheNoise = 2;
const triflingError = 0.02;

const inPercent = (error: number) => `${(100 * error).toPrecision(3)}%`;

function warningsOf({ trainingError = 0, heldOutError, rowError = Infinity, heldOutPoints }: Findings): string[] {
  const misses = `The model misses its own rows by ${inPercent(trainingError)} of their spread`;
  if (trainingError > Math.max(timesTheNoise * rowError, triflingError))
    return [`${misses}, where ${inPercent(rowError)} is in reach. It may need more hidden units or ranks.`];
  if (trainingError > poorError)
    return [`${misses}. The outputs may be noise, or depend on a column that is not given.`];
  if (heldOutError === undefined) return ["Nothing was held out, so the error on new rows is not known."];
  if (heldOutError > poorError)
    return [`Held-out rows are missed by ${inPercent(heldOutError)} of their spread. More measurements are needed.`];
  return heldOutPoints ? [] : ["No operating point could be held out, so the error between them is not known."];
}

const idleWarning = (input: number) => `Input ${input} never changes in the records, so the model ignores it.`;

export function reportOf(findings: Findings | undefined, transforms: Transforms): VaryingReport {
  return {
    trainingError: findings?.trainingError ?? Number.NaN,
    heldOutError: findings?.heldOutError ?? Number.NaN,
    rowError: findings?.rowError ?? Number.NaN,
    reductionError: findings ? (findings.reductionError ?? 0) : Number.NaN,
    ...(findings?.order !== undefined && {
      linearError: findings.linearError ?? Number.NaN,
      order: findings.order,
      hidden: findings.hidden ?? 0,
    }),
    outliers: findings?.outliers.slice() ?? [],
    transforms,
    warnings: findings
      ? [...warningsOf(findings), ...(findings.idleInputs ?? []).map(idleWarning)]
      : ["This model has not been checked against any data."],
  };
}

/** A reduction's own error adds to its parent's as an independent one does. */
export function findingsOfReduction(parent: Findings | undefined, own: Findings): Findings | undefined {
  const hasData = own.trainingError !== undefined;
  // What a dynamic reduction holds out is mostly its parent's own runs.
  if (!parent) return hasData && own.order === undefined ? own : undefined;
  const raised = (error?: number) => (error === undefined ? error : Math.hypot(error, own.reductionError ?? 0));
  return {
    ...parent,
    trainingError: own.trainingError ?? raised(parent.trainingError),
    heldOutError: raised(parent.heldOutError),
    rowError: raised(parent.rowError),
    reductionError: raised(parent.reductionError ?? 0),
    outliers: (hasData ? own : parent).outliers,
  };
}
