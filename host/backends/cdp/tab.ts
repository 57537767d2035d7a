import type { Protocol } from "devtools-protocol";
import { ignore } from "../../../shared/base/errors.ts";
import type { DriverEvents, DriverTab } from "../../../shared/engine/ports.ts";
import type { Session } from "./connection.ts";
import { FrameScripts } from "./frame-scripts.ts";

const addressOf = ({ url, urlFragment = "", unreachableUrl }: Protocol.Page.Frame) =>
  unreachableUrl ?? url + urlFragment;

/** One page target. Until it is watched we have no session in it, and know only what the browser's list says. */
export class RemoteTab implements DriverTab {
  readonly id: number;
  readonly targetId: string;
  windowId = 1;
  url: string;
  title: string;
  active = false;
  status: DriverTab["status"] = "complete";
  grouped = false;
  readonly asleep = null;
  readonly #browser: Session;
  readonly #events: DriverEvents;
  #watching: Promise<{ session: Session; ready: Promise<unknown> }> | undefined;
  /** The page itself has told its address and title, which the browser's list gives late or too early. */
  #toldByPage = false;
  #scripts: FrameScripts | undefined;
  readonly #loadingWaiters: ((value: unknown) => void)[] = [];

  constructor(id: number, info: Protocol.Target.TargetInfo, browser: Session, events: DriverEvents) {
    this.id = id;
    this.targetId = info.targetId;
    this.url = info.url || "about:blank";
    this.title = info.title;
    this.#browser = browser;
    this.#events = events;
  }

  change(changes: Partial<Pick<DriverTab, "url" | "title" | "status" | "active" | "grouped" | "windowId">>): void {
    const differs = Object.entries(changes).some(([key, value]) => this[key as keyof typeof changes] !== value);
    Object.assign(this, changes);
    if (differs) this.#events.tabChanged(this.id);
  }

  listed({ url, title }: Protocol.Target.TargetInfo): void {
    if (!this.#toldByPage) this.change({ url: url || this.url, title });
  }

  /** Resolves once the frame scripts are in the tab, which a hung page can put off for ever. */
  async watch(): Promise<void> {
    await (await this.#watched()).ready;
  }

  /** Our own session, apart from any that the engine has. */
  async session(): Promise<Session> {
    return (await this.#watched()).session;
  }

  /** Resolves when the tab is loading. The command's own reply would wait for the server. */
  async navigate(url: string): Promise<void> {
    const session = await this.session();
    await new Promise((resolve, reject) => {
      this.#loadingWaiters.push(resolve);
      session.send("Page.navigate", { url }).then(resolve, reject);
    });
  }

  async leave(): Promise<void> {
    await this.#scripts?.leave();
  }

  #watched(): Promise<{ session: Session; ready: Promise<unknown> }> {
    this.#watching ??= this.#startWatching();
    return this.#watching;
  }

  async #startWatching(): Promise<{ session: Session; ready: Promise<unknown> }> {
    const { targetId } = this;
    this.#browser.send("Browser.getWindowForTarget", { targetId }).then(({ windowId }) => {
      if (windowId > 0) this.change({ windowId });
    }, ignore);
    const session = await this.#browser.attach(targetId);
    const followed = this.#follow(session);
    this.#scripts = new FrameScripts(session, targetId, {
      connected: (sender, channel) => this.#events.frameConnected({ tabId: this.id, ...sender }, channel),
      titleChanged: (title) => this.change({ title }),
    });
    return { session, ready: Promise.all([followed, this.#scripts.ready]) };
  }

  async #follow(session: Session): Promise<void> {
    let loadingKnown = false;
    const setLoading = (frameId: string, loading: boolean) => {
      if (frameId !== this.targetId) return;
      loadingKnown = true;
      this.change({ status: loading ? "loading" : "complete" });
      if (loading) for (const wake of this.#loadingWaiters.splice(0)) wake(null);
    };
    session.on("Page.frameStartedLoading", ({ frameId }) => setLoading(frameId, true));
    session.on("Page.frameStoppedLoading", ({ frameId }) => setLoading(frameId, false));
    session.on("Page.frameNavigated", ({ frame }) => {
      if (frame.id !== this.targetId) return;
      this.#toldByPage = true;
      this.change({ url: addressOf(frame), title: "" });
    });
    session.on("Page.navigatedWithinDocument", ({ frameId, url }) => {
      if (frameId === this.targetId) this.change({ url });
    });
    const expression = "[document.readyState === 'complete', document.visibilityState === 'visible']";
    await session.send("Runtime.evaluate", { expression, returnByValue: true }).then(({ result }) => {
      const [loaded, visible]: unknown[] = Array.isArray(result.value) ? result.value : [];
      this.change({ active: visible === true });
      if (!loadingKnown) setLoading(this.targetId, loaded === false);
    }, ignore);
  }
}
