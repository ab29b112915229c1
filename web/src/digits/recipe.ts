import type { FitOptions, MatrixNetOptions, Optimizer, PaperOptions } from "modenet";

export interface Settings {
  preset: "fast" | "accurate" | "paper" | "custom";
  depth: number;
  size: number;
  rule: Optimizer;
  epochs: number;
  seed: number;
}

/** What choosing a preset sets the other controls to. */
export const presets: Record<string, Partial<Settings> | undefined> = {
  fast: { depth: 2, size: 28, rule: "adam", epochs: 1 },
  accurate: { depth: 4, size: 20, rule: "adam", epochs: 2 },
  paper: { depth: 3, size: 28, rule: "kaczmarz", epochs: 1 },
};

/** Test errors in percent from Table 1 of Pliss et al., by the number of layers. */
export const publishedErrors: Record<number, number | undefined> = { 3: 25, 5: 20, 10: 18 };

export type Recipe = { fit: FitOptions } & ({ paper: PaperOptions } | { network: MatrixNetOptions });

// A shorter run has no time to learn the images by heart, so warping them only slows it.
const epochsWorthAugmenting = 5;

export function recipeFor({ preset, depth, size, rule, epochs, seed }: Settings): Recipe {
  const input = [28, 28];
  const fit = {
    epochs,
    optimizer: rule,
    ...(preset === "accurate" && epochs >= epochsWorthAugmenting && { augment: true }),
  };
  if (preset === "paper") return { paper: { input, classes: 10, depth, seed }, fit };
  const layers = preset === "custom" ? { layers: Array(depth).fill([size, size]) } : { preset };
  return { network: { input, ...layers, output: { classes: 10 }, seed }, fit };
}

export function codeFor(recipe: Recipe): string {
  const literal = (options: object) =>
    JSON.stringify(options, null, 1)
      .replace(/"(\w+)":/g, "$1:")
      .replace(/\s+/g, " ")
      .replace(/\[ /g, "[")
      .replace(/ \]/g, "]");
  return `import { init, MatrixNet } from "modenet";

await init();
const net = ${"paper" in recipe ? `MatrixNet.paper(${literal(recipe.paper)})` : `new MatrixNet(${literal(recipe.network)})`};
await net.fit(images, labels, ${literal(recipe.fit)});
net.predict(drawing);`;
}
