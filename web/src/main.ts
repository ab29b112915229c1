import "uplot/dist/uPlot.min.css";
import { startDigits } from "./digits/view.js";
import { byId, reporting } from "./shared/dom.js";
import { runtime } from "./shared/engine.js";
import { startTracking } from "./tracking/view.js";
import { startVarying } from "./varying/view.js";

const unstarted: Record<string, (() => unknown) | undefined> = {
  digits: startDigits,
  varying: startVarying,
  tracking: startTracking,
};
const names = Object.keys(unstarted);

async function showView(): Promise<void> {
  const shown = names.find((name) => location.hash === `#${name}`) ?? "digits";
  for (const name of names) byId(`${name}-view`).hidden = name !== shown;
  for (const link of document.querySelectorAll<HTMLAnchorElement>("nav a"))
    link.ariaCurrent = link.hash === `#${shown}` ? "page" : null;
  const start = unstarted[shown];
  unstarted[shown] = undefined;
  await Promise.all([runtime, start?.()]);
}

addEventListener("hashchange", reporting(showView));
reporting(showView)();
