import { buildWasmTargets } from "../../scripts/wasm.js";
import { table, times } from "../report.js";
import type { Session, Sessions } from "../sessions.js";
import type { TensorKind } from "../tasks/tensors.js";
import { sideBySide } from "../timing.js";

type Call = [label: string, run: (session: Session) => Promise<{ seconds: number; error: number }>];

const hosvdOf = (shape: number[], kind: TensorKind): Call => [
  `hosvd, ${shape.join("×")}, ${kind}`,
  (session) => session.timeHosvd(shape, 16, kind),
];

// For each of our own factorizations, by its file's name, public calls that depend on it.
const calls: Record<string, Call[]> = {
  cholesky: [
    ["VaryingModel.fit, damped sine", (session) => session.timeFit({})],
    ["VaryingModel.fit, damped sine, 24 units at rank 4", (session) => session.timeFit({ hidden: 24, ranks: 4 })],
  ],
  lq: [hosvdOf([40, 200, 200], "low rank"), hosvdOf([128, 128, 128], "low rank")],
  square_svd: [hosvdOf([128, 128, 128], "noise"), hosvdOf([500, 30, 30], "noise")],
};

/** Our factorizations against Eigen's, each in a build that differs by that alone. */
export async function factorizations(sessions: Sessions): Promise<void> {
  const ours = await sessions.open();
  const { simd } = await ours.start(2);
  const buildOf = (name: string) => `eigen-${name}-${simd}`;
  buildWasmTargets(...Object.keys(calls).map(buildOf));
  const row = table("Our factorizations against Eigen's", "File", "Call", "ms", "Lead", "Error", "With Eigen's");
  for (const [name, list] of Object.entries(calls)) {
    const eigen = await sessions.open();
    await eigen.start(2, `${sessions.host === "node" ? "" : "/"}build/wasm/bench/eigen/${buildOf(name)}/threaded.wasm`);
    for (const [label, run] of list) {
      const errors = new Map<Session, string>();
      const speedOf = (session: Session) => async () => {
        const { seconds, error } = await run(session);
        errors.set(session, error.toPrecision(3));
        return 1 / seconds;
      };
      const speeds = await sideBySide(4, { ours: speedOf(ours), eigen: speedOf(eigen) });
      row(name, label, 1000 / speeds.ours, times(speeds.ours / speeds.eigen), ...errors.values());
    }
  }
}
