/** The options of `BilinearModel` for each rule. */
export const rules = {
  plain: { rule: "gradient", learningRate: 2e-4 },
  optimal: { smoothing: 0 },
  smoothed: { smoothing: 0.8 },
} as const;
export type Rule = keyof typeof rules;
