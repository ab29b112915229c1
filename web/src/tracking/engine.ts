import { proxy } from "comlink";
import { BilinearModel, init } from "modenet";
import { type Rule, rules } from "./rules.js";
import { gaussian, size, Wind } from "./wind.js";

// The RMS errors of so many frames are kept for the chart.
const keptErrors = 500;

/** A handle to a simulated field, and to a model of it for each rule. */
export async function start() {
  await init();
  const wind = new Wind();
  const learners = Object.entries(rules).map(([rule, options]) => ({
    rule: rule as Rule,
    model: new BilinearModel({ input: [size, size], ...options }),
    errors: [] as number[],
  }));
  let seen = wind.next();
  let count = 0;
  return proxy({
    turn: () => wind.turn(),
    /** Advances one frame. Each rule forecasts it from the last noisy one, and then learns. */
    step(noise: number) {
      const truth = wind.next();
      const measured = { ...truth, data: truth.data.map((value) => value + noise * gaussian()) };
      const results = learners.map(({ rule, model, errors }) => {
        const forecast = model.predict(seen);
        model.update(seen, measured);
        const miss = { ...truth, data: truth.data.map((value, i) => (forecast.data[i] as number) - value) };
        if (errors.push(Math.hypot(...miss.data) / size) > keptErrors) errors.shift();
        return { rule, forecast, miss, errors };
      });
      seen = measured;
      return { count: ++count, truth, results };
    },
  });
}
