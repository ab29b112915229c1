/**
 * Starts a fit of many epochs, and aborts it from a timer. Gives the name of the error that ended the fit, and how
 * often the fit reported progress in spite of the timer being due.
 */
export async function interrupt({ MatrixNet }) {
  const x = { shape: [2048, 32, 32], data: Float32Array.from({ length: 2048 * 1024 }, (_, i) => Math.sin(i * i)) };
  const y = Array.from({ length: 2048 }, (_, i) => i % 2);
  const net = new MatrixNet({ input: [32, 32], output: { classes: 2 } });
  const controller = new AbortController();
  const delayMs = 100;
  const due = performance.now() + delayMs;
  setTimeout(() => controller.abort(), delayMs);
  let lateReports = 0;
  const onProgress = () => {
    if (performance.now() > due) lateReports++;
  };
  const fit = net.fit(x, y, { epochs: 300, batchSize: 64, signal: controller.signal, onProgress });
  return {
    endedBy: await fit.then(
      () => "its last epoch",
      (error) => error.name,
    ),
    lateReports,
  };
}
