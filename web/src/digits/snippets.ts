import { literal, loading, loadingOnnx, type Snippets } from "../shared/snippets.js";
import type { Recipe } from "./recipe.js";

export const stem = "digits";

export const snippets: Snippets = {
  safetensors: `${loading("MatrixNet", stem)}

const pixels = new Uint8Array(28 * 28); // row by row, with bright ink on black
console.log(model.classify({ shape: [28, 28], data: pixels })[0]);`,
  onnx: `${loadingOnnx(stem)}

const pixels = new Float32Array(28 * 28); // from 0 to 255
const { output } = await session.run({ input: new Tensor(pixels, [1, 28, 28]) });
console.log(output.data); // the ten probabilities`,
  h: `#include "${stem}.h"

/* The pixels run from 0 to 255, row by row. */
void read_digit(const float pixels[28 * 28], float probabilities[10]) {
  ${stem}_predict(pixels, probabilities);
}`,
};

export function trainingCode(recipe: Recipe): string {
  return `const net = ${"paper" in recipe ? `MatrixNet.paper(${literal(recipe.paper)})` : `new MatrixNet(${literal(recipe.network)})`};
await net.fit(images, labels, ${literal(recipe.fit)});`;
}
