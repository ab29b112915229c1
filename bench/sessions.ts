import { fork } from "node:child_process";
import { once } from "node:events";
import type { Browser } from "puppeteer-core";
import { type BrowserName, launchBrowser } from "../scripts/browsers.js";
import { root } from "../scripts/process.js";
import { isolationHeaders, serve } from "../scripts/serve.js";
import type { Call } from "./hosts/dispatch.js";
import type * as tasks from "./tasks/index.js";

/** A plain page has no cross-origin isolation, and so no threads. */
export type Host = "page" | "plain page" | "worker" | "node";

/** The tasks, run somewhere else. */
export type Session = {
  [Name in keyof typeof tasks]: (
    ...args: Parameters<(typeof tasks)[Name]>
  ) => Promise<Awaited<ReturnType<(typeof tasks)[Name]>>>;
};

const peerLabels = { tfjs: "TensorFlow.js", jax: "jax-js", onnx: "ONNX Runtime Web" };

/** Opens pages, workers and Node processes, each with a library of its own. */
export class Sessions {
  #closers: (() => unknown)[] = [];
  #web: Promise<{ browser: Browser; isolated: string; plain: string }> | undefined;

  constructor(
    readonly browserName: BrowserName,
    readonly host: Host,
  ) {}

  async #startWeb() {
    const [isolated, plain] = [await serve(root, isolationHeaders), await serve(root)];
    const browser = await launchBrowser(this.browserName);
    this.#closers.push(isolated.close, plain.close, () => browser.close());
    return { browser, isolated: isolated.url, plain: plain.url };
  }

  async #connect(host: Host): Promise<Call> {
    if (host === "node") {
      const child = fork("build/bench/node-host.js", { cwd: root, serialization: "advanced" });
      child.on("exit", (code) => code && process.exit(code));
      this.#closers.push(() => child.kill());
      return async (name, args) => {
        child.send({ name, args });
        return (await once(child, "message"))[0].result;
      };
    }
    this.#web ??= this.#startWeb();
    const { browser, isolated, plain } = await this.#web;
    const page = await browser.newPage();
    await page.goto(`${host === "plain page" ? plain : isolated}/blank#${host}`);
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

  /** Each library with its threads and without, since they slow it on small jobs. Peers stay out of workers. */
  async peers(...names: tasks.PeerName[]): Promise<[label: string, session: Session, name: tasks.PeerName][]> {
    const result: [string, Session, tasks.PeerName][] = [];
    for (const name of names) {
      for (const threaded of [true, false]) {
        // Only ONNX Runtime has threads in Node.
        if (this.host === "node" && threaded && name !== "onnx") continue;
        const session = await this.open(this.host === "node" ? "node" : threaded ? "page" : "plain page");
        await session.startPeer(name, threaded ? 2 : 1);
        result.push([`${peerLabels[name]}, ${threaded ? "threads" : "no threads"}`, session, name]);
      }
    }
    return result;
  }

  async close(): Promise<void> {
    for (const close of this.#closers.reverse()) await close();
  }
}
