import { fork } from "node:child_process";
import { once } from "node:events";
import type { Browser } from "puppeteer-core";
import { type BrowserName, launchBrowser } from "../scripts/browsers.js";
import { root } from "../scripts/process.js";
import { isolationHeaders, serve } from "../scripts/serve.js";
import type { Call } from "./hosts/dispatch.js";
import type * as tasks from "./tasks/index.js";

export type Host = "page" | "worker" | "node";

/** The tasks, run somewhere else. */
export type Session = {
  [Name in keyof typeof tasks]: (
    ...args: Parameters<(typeof tasks)[Name]>
  ) => Promise<Awaited<ReturnType<(typeof tasks)[Name]>>>;
};

/** Opens pages, workers and Node processes, each with a library of its own. */
export class Sessions {
  #closers: (() => unknown)[] = [];
  #web: Promise<{ browser: Browser; url: string }> | undefined;

  constructor(
    readonly browserName: BrowserName,
    readonly host: Host,
  ) {}

  async #startWeb() {
    const server = await serve(root, isolationHeaders);
    const browser = await launchBrowser(this.browserName);
    this.#closers.push(server.close, () => browser.close());
    return { browser, url: server.url };
  }

  async #connect(host: Host): Promise<Call> {
    if (host === "node") {
      const child = fork("build/bench/node-host.js", { cwd: root, serialization: "advanced" });
      child.on("exit", (code) => code && process.exit(code));
      this.#closers.push(() => child.disconnect());
      return async (name, args) => {
        child.send({ name, args });
        return (await once(child, "message"))[0].result;
      };
    }
    this.#web ??= this.#startWeb();
    const { browser, url } = await this.#web;
    const page = await browser.newPage();
    await page.goto(`${url}/blank#${host}`);
    await page.evaluate(`import("/build/bench/web/web-host.js").then(() => {})`);
    return async (name, args) => {
      await page.bringToFront();
      return page.evaluate(`call(${JSON.stringify(name)}, ${JSON.stringify(args)})`);
    };
  }

  async open(host = this.host): Promise<Session> {
    const call = await this.#connect(host);
    return new Proxy({} as Session, {
      get: (_, name: string) => (name === "then" ? undefined : (...args: unknown[]) => call(name, args)),
    });
  }

  async modenet(threads?: number, host = this.host): Promise<Session> {
    const session = await this.open(host);
    await (threads ? session.start(threads) : session.start());
    return session;
  }

  async peer(name: tasks.PeerName): Promise<Session> {
    const session = await this.open("page");
    await session.startPeer(name);
    return session;
  }

  async close(): Promise<void> {
    for (const close of this.#closers.reverse()) await close();
  }
}
