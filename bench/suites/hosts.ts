import { figure, table } from "../report.js";
import { type Session, Sessions } from "../sessions.js";
import { sideBySide } from "../timing.js";

const places = [
  ["Chromium page", "chromium", "page"],
  ["Chromium worker", "chromium", "worker"],
  ["Firefox page", "firefox", "page"],
  ["Firefox worker", "firefox", "worker"],
  ["Node", "chromium", "node"],
] as const;

async function prepared(sessions: Sessions, threads: number): Promise<[Session, string[]]> {
  const session = await sessions.modenet(threads);
  return [session, await session.prepareCalls()];
}

/** Every public call that computes, wherever users make it. */
export async function hosts(): Promise<void> {
  const cells = new Map<string, string[]>();
  for (const [, browser, host] of places) {
    const sessions = new Sessions(browser, host);
    try {
      const [[two, names], [one]] = [await prepared(sessions, 2), await prepared(sessions, 1)];
      for (const name of names) {
        const speeds = await sideBySide(3, {
          two: () => two.callSpeed(name, 0.05),
          one: () => one.callSpeed(name, 0.05),
        });
        cells.set(name, [...(cells.get(name) ?? []), `${figure(1e6 / speeds.two)} / ${figure(1e6 / speeds.one)}`]);
      }
    } finally {
      await sessions.close();
    }
  }
  const row = table("Microseconds a call, on two threads / one", "Call", ...places.map(([name]) => name));
  for (const [name, values] of cells) row(name, ...values);
}
