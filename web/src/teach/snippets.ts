import { loading, type Snippets } from "../shared/snippets.js";
import type { Kind } from "./lesson.js";

export const stems: Record<Kind, string> = { stroke: "gestures", series: "motions" };

const answer = `const { label, scores } = model.classify(sample);
console.log(label ?? "none of these", scores);`;

export const snippets: Record<Kind, Snippets> = {
  stroke: {
    safetensors: `${loading("Classifier", stems.stroke)}

// The points of a pointer, at any size. For several strokes, pass a list of these.
const sample = [{ x: 0, y: 60 }, { x: 28, y: 100 }, { x: 85, y: 0 }];
${answer}`,
  },
  series: {
    safetensors: `${loading("Classifier", stems.series)}

// One list for each of x, y and z of accelerationIncludingGravity, with a value from each devicemotion event.
const sample = [[0, 6, -6, 6, -6, 0], [0, 0, 0, 0, 0, 0], [9.8, 9.8, 9.8, 9.8, 9.8, 9.8]];
${answer}`,
  },
};
