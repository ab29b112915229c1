/** The tests of a component that uses the package. They are the same under each runner and for each module format. */
module.exports = ({ test, expect }, { init, MatrixNet, ShapeError }, { readCsv }, { toOnnx }) => {
  const rows = Array.from({ length: 200 }, (_, i) => [Math.sin(i), Math.cos(3 * i), Number(Math.sin(i) > 0)]);
  const upload = () => new Blob([["größe,b,label", ...rows].join("\n")]);
  const untrained = () => new MatrixNet({ input: [2], output: { classes: 2 } });

  test("learns from an uploaded file, and predicts the same after saving and loading", async () => {
    await init();
    await init({ wasmUrl: "/only/on/the/site" });
    const table = await readCsv(upload());
    const [x, y] = [table.select(["größe", "b"]), table.select(["label"]).data];
    const net = untrained();
    await net.fit(x, y, { epochs: 100 });
    expect(net.evaluate(x, y).accuracy).toBeGreaterThan(0.95);
    expect([...MatrixNet.load(net.save()).predict(x).data]).toEqual([...net.predict(x).data]);
    expect(toOnnx(net).length).toBeGreaterThan(0);
  });

  test("throws errors of its own classes", async () => {
    await init();
    expect(() => untrained().predict([[1, 2, 3]])).toThrow(ShapeError);
  });

  test("lets a timer abort a fit", async () => {
    await init();
    const controller = new AbortController();
    setTimeout(() => controller.abort(), 30);
    const [x, y] = [rows.map((row) => row.slice(0, 2)), rows.map((row) => row[2])];
    const fit = untrained().fit(x, y, { epochs: 100_000, signal: controller.signal });
    await expect(fit).rejects.toMatchObject({ name: "AbortError" });
  });
};
