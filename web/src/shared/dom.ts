export function byId<Element extends HTMLElement = HTMLElement>(id: string): Element {
  return document.getElementById(id) as Element;
}

/** Children that are strings stay text. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function setText(id: string, text: string): void {
  byId(id).textContent = text;
}

export function setEnabled(enabled: boolean, ...ids: string[]): void {
  for (const id of ids) byId<HTMLButtonElement>(id).disabled = !enabled;
}

/** An event handler that shows its failure on the page, and clears the last one. */
export function reporting<Args extends unknown[]>(
  action: (...args: Args) => unknown,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    const alert = byId("error");
    alert.hidden = true;
    try {
      await action(...args);
    } catch (error) {
      alert.textContent = error instanceof Error ? error.message : String(error);
      alert.hidden = false;
    }
  };
}

/** Runs one call at a time. Of those that come meanwhile, only the last is run. */
export function latestOnly(action: () => Promise<unknown>): () => Promise<void> {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await action();
      }
    } finally {
      running = false;
    }
  };
}

export function download(bytes: Uint8Array<ArrayBuffer>, name: string): void {
  const href = URL.createObjectURL(new Blob([bytes]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Calls `use` with each file that is chosen, also when it is the same one again. */
export function onFile(id: string, use: (file: File) => unknown): void {
  const input = byId<HTMLInputElement>(id);
  input.onchange = reporting(async () => {
    const file = input.files?.[0];
    input.value = "";
    if (file) await use(file);
  });
}

const formats = [2, 3].map((digits) => new Intl.NumberFormat("en", { maximumSignificantDigits: digits }));
const whole = new Intl.NumberFormat("en");

export const rounded = (value: number, digits: 2 | 3 = 3) => (formats[digits - 2] as Intl.NumberFormat).format(value);
export const count = (value: number) => whole.format(value);
