/** Trains a small network with whichever copy of the library it is given. */
export async function train({ init, MatrixNet }, options) {
  const [runtime, again] = await Promise.all([init(options), init(options)]);
  const x = { shape: [512, 16, 16], data: Float32Array.from({ length: 512 * 256 }, (_, i) => Math.sin(i * i)) };
  const y = Array.from({ length: 512 }, (_, i) => i % 2);
  for (const [i, label] of y.entries()) x.data.fill(2 * label, 256 * i, 256 * i + 16);
  const net = new MatrixNet({ input: [16, 16], output: { classes: 2 } });
  await net.fit(x, y, { epochs: 3, batchSize: 64 });
  return { ...runtime, once: runtime === again && runtime === (await init()), accuracy: net.evaluate(x, y).accuracy };
}
