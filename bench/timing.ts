export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] as number) + (sorted[sorted.length >> 1] as number)) / 2;
}

/** Calls a second, over at least `seconds` and after a warm-up. The clock is read less often as calls prove short. */
export async function callsPerSecond(call: () => unknown, seconds: number): Promise<number> {
  const runFor = async (ms: number) => {
    const start = performance.now();
    let calls = 0;
    for (let burst = 1; performance.now() - start < ms; burst = Math.ceil(calls / 4)) {
      for (let i = 0; i < burst; i++) {
        const result = call();
        if (result instanceof Promise) await result;
      }
      calls += burst;
    }
    return (1000 * calls) / (performance.now() - start);
  };
  await runFor(seconds * 400);
  return runFor(seconds * 1000);
}

/** Runs the measurements in turn, several times over, so that a slow moment hits them alike. Gives each one's best:
 * other work on the machine only ever slows a run. */
export async function sideBySide<Name extends string>(
  rounds: number,
  measurements: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => Promise<number>>(measurements).map(([name, measure]) => ({
    name,
    measure,
    values: [] as number[],
  }));
  for (let round = 0; round < rounds; round++) {
    for (const { measure, values } of entries) values.push(await measure());
  }
  return Object.fromEntries(entries.map(({ name, values }) => [name, Math.max(...values)])) as Record<Name, number>;
}

/** The best speed of ours, and the best of any rival, side by side. */
export async function against<Rival>(
  rounds: number,
  ours: () => Promise<number>,
  rivals: [label: string, rival: Rival, ...unknown[]][],
  measure: (rival: Rival) => Promise<number>,
): Promise<{ speed: number; lead: number; rival: string }> {
  const runs = Object.fromEntries(rivals.map(([label, rival]) => [label, () => measure(rival)]));
  // A heat leaves out those that are far behind.
  const heat = await sideBySide(1, runs);
  const fastest = Math.max(...Object.values(heat));
  const finalists = Object.entries(runs).filter(([label]) => (heat[label] as number) > fastest / 2);
  const { speed, ...others } = await sideBySide(rounds, { speed: ours, ...Object.fromEntries(finalists) });
  const [rival, best] = Object.entries<number>(others).reduce((a, b) => (a[1] > b[1] ? a : b));
  return { speed, lead: speed / best, rival };
}
