import { type MatrixNet, modeProduct, type Tensor } from "modenet";

/** One layer's pictures, by their captions. */
export type LayerPictures = Record<string, Tensor>;

/** The first channel's matrix. */
function firstOf({ shape, data }: Tensor): Tensor {
  const [rows = 1, cols = 1] = shape.slice(-2);
  return { shape: [rows, cols], data: data.slice(0, rows * cols) };
}

function transposed({ shape: [rows = 1, cols = 1], data }: Tensor): Tensor {
  return { shape: [cols, rows], data: data.map((_, i) => data[(i % rows) * cols + Math.floor(i / rows)] as number) };
}

/** Some matrices side by side in a square, with a gap between them. */
function mosaic(
  count: number,
  rows: number,
  cols: number,
  at: (k: number, row: number, col: number) => number,
): Tensor {
  const across = Math.ceil(Math.sqrt((count * (rows + 1)) / (cols + 1)));
  const side = Math.max(across * (cols + 1), Math.ceil(count / across) * (rows + 1)) - 1;
  const data = new Float32Array(side * side).map((_, i) => {
    const [y, x] = [Math.floor(i / side), i % side];
    const [column, row, col] = [Math.floor(x / (cols + 1)), y % (rows + 1), x % (cols + 1)];
    const k = Math.floor(y / (rows + 1)) * across + column;
    return k < count && column < across && row < rows && col < cols ? at(k, row, col) : 0;
  });
  return { shape: [side, side], data };
}

function channelsOf({ shape, data }: Tensor): Tensor {
  const [count = 1, rows = 1, cols = 1] = [1, 1, ...shape].slice(-3);
  return mosaic(count, rows, cols, (k, row, col) => data[(k * rows + row) * cols + col] as number);
}

/** What each window does with the first channel of its input. */
function windowsOf({ shape, data }: Tensor): Tensor {
  const [count = 1, rows = 1, inputs = 1, cols = 1] = shape.length === 4 ? shape : shape.toSpliced(1, 0, 1);
  return mosaic(count, rows, cols, (k, row, col) => data[(k * rows + row) * inputs * cols + col] as number);
}

/** A sample's way through each layer that is not dense. */
export function picturesOf(net: MatrixNet, sample: Tensor): LayerPictures[] {
  const weights = net.getWeights();
  const activations = net.activations(sample);
  return net.config.layers.flatMap(({ pool, window }, i): LayerPictures[] => {
    const [x, y] = activations.slice(i) as [Tensor, Tensor];
    const [mix, a, b, weight] = ["mix", "a", "b", "weight"].map((role) => weights[`layers.${i}.${role}`]);
    if (pool) return [{ X: channelsOf(x), Pooled: channelsOf(y) }];
    if (window && weight) return [{ X: channelsOf(x), Windows: windowsOf(weight), Output: channelsOf(y) }];
    if (!a || !b || x.shape.length < 2) return [];
    const input = firstOf(mix ? modeProduct(x, mix, 0) : x);
    const ax = modeProduct(input, firstOf(a), 0);
    const axb = modeProduct(ax, transposed(firstOf(b)), 1);
    return [
      { X: input, "A mixes rows": firstOf(a), A·X: ax, "B mixes columns": firstOf(b), A·X·B: axb, Output: firstOf(y) },
    ];
  });
}
