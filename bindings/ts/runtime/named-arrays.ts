import { ShapeError, ValueError } from "../errors.js";
import { suggestion } from "../options.js";
import { formatShape, sameShape, type Tensor, toTensor } from "../tensor.js";

export type FloatTensor = Tensor<Float32Array | Float64Array>;

/** A window on part of a model in the heap, good until the next call into the core. */
export interface NamedWindow extends FloatTensor {
  name: string;
}

export function copyOut<Data extends FloatTensor["data"]>(windows: NamedWindow[]): Record<string, Tensor<Data>> {
  return Object.fromEntries(windows.map(({ name, shape, data }) => [name, { shape, data: data.slice() as Data }]));
}

function ruleFor(name: string): [expected: string, holds: (value: number) => boolean] {
  if (/\.(tail|transform)$/.test(name)) return ["0, 1 or 2", (value) => value === 0 || value === 1 || value === 2];
  if (/\.(factor|bound|logKnee|transformScale)$/.test(name))
    return ["finite and positive", (value) => value > 0 && value < Infinity];
  return ["finite", Number.isFinite];
}

/** Writes arrays into the windows of the same names, or refuses before it writes any. Returns the names that changed. */
export function copyIn(windows: NamedWindow[], arrays: Record<string, unknown>): string[] {
  const byName = new Map(windows.map((window) => [window.name, window]));
  const writes = Object.entries(arrays).map(([name, value]) => {
    const window = byName.get(name);
    if (!window) {
      const known = [...byName.keys()];
      throw new ValueError(
        `This model has no array "${name}".${suggestion(name, known) || ` It has ${known.join(", ")}.`}`,
      );
    }
    const { shape, data } = toTensor(value, name);
    if (!sameShape(shape, window.shape)) {
      throw new ShapeError(
        `${name} has shape ${formatShape(shape)}, but this model's has ${formatShape(window.shape)}.`,
      );
    }
    const rounded = window.data.slice();
    rounded.set(data);
    const [expected, holds] = ruleFor(name);
    for (let i = 0; i < rounded.length; i++) {
      if (!holds(rounded[i] as number))
        throw new ValueError(`${name} holds ${data[i]} at offset ${i}, but it must be ${expected}.`);
    }
    return { window, rounded };
  });
  const changed = writes.filter(({ window, rounded }) => rounded.some((value, i) => value !== window.data[i]));
  for (const { window, rounded } of writes) window.data.set(rounded);
  return changed.map(({ window }) => window.name);
}
