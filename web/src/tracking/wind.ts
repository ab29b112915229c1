import { randomNormal } from "d3-random";
import { modeProduct, type Tensor } from "modenet";

export const size = 20;
const shape = [size, size];
const winds = [
  [0.1, 0.6],
  [-0.6, -0.3],
  [0.5, -0.5],
  [-0.4, 0.6],
  [0.6, 0.2],
  [-0.2, -0.6],
] as const;
const cloudSize = 1.25;
const persistence = 0.997;

export const gaussian = randomNormal();

/** A matrix that acts alike at every place on a ring, by a weight for each distance. */
function circulant(weightAt: (distance: number) => number): Tensor {
  const data = new Float64Array(size * size).map((_, i) =>
    weightAt(((Math.floor(i / size) - (i % size) + 1.5 * size) % size) - size / 2),
  );
  return { shape, data };
}

/** Shifts by any fraction of a cell without blurring: the Dirichlet kernel. */
function shift(cells: number): Tensor {
  const harmonics = Array.from({ length: size / 2 - 1 }, (_, k) => (2 * Math.PI * (k + 1)) / size);
  return circulant(
    (distance) => harmonics.reduce((sum, rate) => sum + 2 * Math.cos(rate * (distance - cells)), 1) / size,
  );
}

const blur = circulant(
  (distance) => Math.exp(-(distance ** 2) / (2 * cloudSize ** 2)) / Math.sqrt(cloudSize * Math.sqrt(Math.PI)),
);
const bothWays = (x: Tensor, down: Tensor, across: Tensor) => modeProduct(modeProduct(x, down, 0), across, 1);
const clouds = () => bothWays({ shape, data: new Float64Array(size * size).map(gaussian) }, blur, blur);

/** A simulated field of unit variance that drifts with a wind, and slowly renews itself. */
export class Wind {
  #field = clouds();
  #turns = 0;
  #shifts = winds[0].map(shift);

  turn(): void {
    this.#shifts = winds[++this.#turns % winds.length]?.map(shift) ?? [];
  }

  next(): Tensor<Float64Array> {
    const fresh = clouds().data;
    const { data } = bothWays(this.#field, ...(this.#shifts as [Tensor, Tensor]));
    this.#field = {
      shape,
      data: data.map((value, i) => persistence * value + Math.sqrt(1 - persistence ** 2) * (fresh[i] as number)),
    };
    return this.#field;
  }
}
