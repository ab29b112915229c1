import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

/** A view's settings, as the URL spells them. Anyone can type a URL, so a view checks each one that it reads. */
export type Query = Record<string, string | undefined>;

/** New settings. One that is undefined goes back to its default. */
export type Patch = Record<string, string | number | undefined>;

export interface ViewProps {
  query: Query;
  change(patch: Patch): void;
  isShown: boolean;
}

// Browsers refuse to rewrite the address as often as a slider moves. Safari's limit is 100 times in 30 seconds.
const writeEveryMs = 300;

export function patched(query: Query | undefined, patch: Patch): Query {
  const entries = Object.entries({ ...query, ...patch }).filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}

/** The setting if it is among the keys of `options`, and otherwise the first of those. */
export function oneOf<Key extends string>(setting: string | undefined, options: Record<Key, unknown>): Key {
  const keys = Object.keys(options) as Key[];
  return keys.find((key) => key === setting) ?? (keys[0] as Key);
}

export function numberWithin(setting: string | undefined, low: number, high: number): number | undefined {
  const value = setting ? Number(setting) : Number.NaN;
  return value >= low && value <= high ? value : undefined;
}

export function wholeWithin(setting: string | undefined, low: number, high: number): number | undefined {
  return Number.isInteger(Number(setting)) ? numberWithin(setting, low, high) : undefined;
}

/**
 * Which view is shown, and the settings of each that has been visited. The URL is `?settings#view`: it is written from
 * this state, and read back when the visitor moves through the history. The first of `names` is the default view.
 */
export function useAddress(names: string[]) {
  function read(queries: Record<string, Query | undefined>) {
    const shown = names.find((name) => location.hash === `#${name}`) ?? (names[0] as string);
    const query: Query = Object.fromEntries(new URLSearchParams(location.search));
    return { shown, queries: { ...queries, [shown]: query } };
  }
  const [{ shown, queries }, setAddress] = useState(() => read({}));

  function hrefOf(name: string): string {
    const url = new URL(`#${name}`, location.href);
    url.search = new URLSearchParams(queries[name] as Record<string, string>).toString().replaceAll("%2C", ",");
    return url.href;
  }
  const href = hrefOf(shown);

  const writtenAt = useRef(Number.NEGATIVE_INFINITY);
  function write(): void {
    writtenAt.current = performance.now();
    history.replaceState(null, "", href);
  }
  useLayoutEffect(() => {
    if (href === location.href) return;
    const timer = setTimeout(write, Math.max(writtenAt.current + writeEveryMs - performance.now(), 0));
    return () => clearTimeout(timer);
  }, [href]);

  useEffect(() => addEventListener("popstate", () => setAddress(({ queries }) => read(queries))), []);

  return {
    shown,
    queries,
    change: (name: string, patch: Patch) =>
      setAddress((now) => ({ ...now, queries: { ...now.queries, [name]: patched(now.queries[name], patch) } })),
    linkTo: (name: string) => ({
      href: hrefOf(name),
      onClick(event: MouseEvent) {
        // These keys ask for a new tab or window.
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        if (name === shown) return;
        write();
        history.pushState(null, "", hrefOf(name));
        setAddress(({ queries }) => read(queries));
      },
    }),
  };
}
