import { BilinearModel, type Tensor } from "modenet";
import { gaussian, size, Wind } from "./wind.js";

const rules = [{ rule: "gradient", learningRate: 2e-4 }, { smoothing: 0 }, { smoothing: 0.8 }] as const;

let world: { wind: Wind; models: BilinearModel[]; seen: Tensor } | undefined;

export function turn(): void {
  world?.wind.turn();
}

/** Advances one frame. Each rule forecasts it from the last noisy one, and then learns. */
export function step(noise: number, shown: number) {
  if (!world) {
    const wind = new Wind();
    world = {
      wind,
      models: rules.map((rule) => new BilinearModel({ input: [size, size], ...rule })),
      seen: wind.next(),
    };
  }
  const { wind, models, seen } = world;
  const truth = wind.next();
  const measured = { ...truth, data: truth.data.map((value) => value + noise * gaussian()) };
  const forecasts = models.map((model) => model.predict(seen));
  for (const model of models) model.update(seen, measured);
  world.seen = measured;
  const misses = forecasts.map(({ shape, data }) => ({
    shape,
    data: data.map((value, i) => value - (truth.data[i] as number)),
  }));
  return {
    fields: [truth, forecasts[shown], misses[shown]] as Tensor[],
    errors: misses.map(({ data }) => Math.hypot(...data) / size),
  };
}
