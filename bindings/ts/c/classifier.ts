import { strToU8 } from "fflate";
import { arraysOf, interceptVariance, leastVariance, scalingOfPlaces } from "../export/classifier.js";
import type { ClassifierParts } from "../teach/parts.js";
import { formatShape, sizeOf } from "../tensor.js";
import { writeHeader } from "./header.js";
import { multiply, softmax } from "./helpers.js";
import { addOperations } from "./network.js";
import { scaleInputs } from "./scaling.js";
import { float, quoted, Source } from "./source.js";

/** UTF-8, with an octal escape for all but plain characters. */
function stringLiteral(text: string): string {
  const characters = Array.from(strToU8(text), (byte) => {
    const character = String.fromCharCode(byte);
    return /[\w .,-]/.test(character) ? character : `\\${byte.toString(8).padStart(3, "0")}`;
  });
  return `"${characters.join("")}"`;
}

function addFeatures(source: Source, parts: ClassifierParts, table: (name: string) => string): void {
  const { layout, resampling, duration, branches } = parts;
  const size = layout.channels * layout.places;
  source.section("Bring the sample to the classifier's length and units.");
  if (resampling) {
    const matrix = source.table("resampling", resampling.data);
    source.body.push(
      `${source.call(multiply, source.array("shaped", size), "inputs", matrix, layout.channels, ...resampling.shape)};`,
    );
  }
  scaleInputs(
    source,
    scalingOfPlaces(parts),
    resampling ? "shaped" : "inputs",
    source.array("scaled", size + duration.length),
    size,
  );
  if (duration.length > 0)
    source.forEach(duration.length, `scaled[${size} + i] = ${source.table("duration", duration)}[i]`);

  source.section("Find its features.");
  const width = arraysOf(parts)("features.gains").data.length;
  source.forEach(width, `${source.array("features", width)}[i] = 0.0f`);
  let count = 0;
  for (const { first, output, operations } of branches) {
    const result = addOperations(source, operations, `(scaled + ${first})`, table);
    source.forEach(sizeOf(output), `features[${count} + i] = ${result}[i]`);
    count += sizeOf(output);
  }
  source.forEach(
    width,
    `features[i] = (features[i] - ${table("features.centres")}[i]) * ${table("features.gains")}[i]`,
  );
}

export function classifierHeader(name: string, parts: ClassifierParts): string {
  const source = new Source(name);
  const { labels, inputShape } = parts;
  const array = arraysOf(parts);
  const table = (own: string) => source.table(own, array(own).data);
  const number = (own: string, index = 0) => float(array(own).data[index] as number);
  const width = array("features.gains").data.length;
  const [landmarks = 0, sketchSize = 0] = array("familiarity.span").shape;
  addFeatures(source, parts, table);

  source.section("Score the classes.");
  source.body.push(
    `${source.call(multiply, "outputs", table("head.weight"), "features", labels.length, width, 1)};`,
    "int best = 0;",
  );
  source.forEach(labels.length, `outputs[i] += ${table("head.bias")}[i]`);
  source.forEach(labels.length, "best = outputs[i] > outputs[best] ? i : best");

  source.section("Measure how unlike the examples it is.");
  source.forEach(width - sketchSize, `features[i % ${sketchSize}] += features[${sketchSize} + i]`);
  source.body.push(
    `${source.call(multiply, source.array("a", landmarks), table("familiarity.span"), "features", landmarks, sketchSize, 1)};`,
    "float variance = 0.0f;",
  );
  source.forEach(landmarks, `a[i] += ${table("familiarity.offsets")}[i]`);
  source.forEach(sketchSize, "variance += features[i] * features[i]");
  source.body.push(`variance += ${float(interceptVariance)};`);
  source.forEach(landmarks, "variance -= a[i] * a[i]");
  const [onVariance, onTop, constant] = [0, 1, 2].map((index) => number("judge.strangeness", index));
  source.body.push(
    `variance = fmaxf(variance, 0.0f) + ${float(leastVariance)};`,
    `const float strangeness = ${onVariance} * logf(variance) + ${onTop} * outputs[best] + ${constant};`,
  );

  source.section("Turn the scores into probabilities.");
  source.forEach(
    labels.length,
    `outputs[i] *= ${number("judge.sharpness")} / sqrtf(variance + ${number("judge.usualVariance")})`,
  );
  source.body.push(
    `${source.call(softmax, "outputs", "outputs", labels.length)};`,
    `return strangeness <= 0.0f || variance <= ${table("judge.familiar")}[best] ? best : -1;`,
  );

  const signature = `int ${name}_classify(const float* inputs, float* outputs)`;
  const naming = `const char* ${name}_label(int index)`;
  return writeHeader(name, source, {
    title: "a classifier",
    signature,
    calls: [signature, naming],
    usage: [
      `  inputs[${sizeOf(inputShape)}]  ${formatShape(inputShape)}, row-major`,
      ...labels.map((label, k) => `  outputs[${k}]  the probability of ${quoted(label)}`),
      "",
      "It returns the index of the class, or -1 for none of them, whose label is a null pointer.",
    ],
    counts: { INPUTS: sizeOf(inputShape), OUTPUTS: labels.length },
    after: [
      `static inline ${naming} {
  static const char* const labels[] = {${labels.map(stringLiteral).join(", ")}};
  return index >= 0 && index < ${labels.length} ? labels[index] : 0;
}`,
    ],
  });
}
