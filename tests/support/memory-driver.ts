import type { CdpLink, Driver, DriverEvents, DriverTab, Store } from "../../shared/engine/ports.ts";
import { channelPair, Peer } from "../../shared/protocol/rpc.ts";

function memoryStore(): Store {
  const values = new Map<string, unknown>();
  return { get: async (key) => values.get(key), set: async (key, value) => void values.set(key, value) };
}

/** Something that a page was asked to do, which ends when the test says so. */
export interface Asked {
  tabId: number;
  /** A site tool's name, or an evaluation's text. */
  what: string;
  finish(value: unknown): void;
}

/**
 * A browser without pages, in this process. Every document has the site tools `hold` and `echo`. `hold`, and an
 * evaluation that mentions it, goes into `asked` and waits there.
 */
export class MemoryDriver implements Driver {
  readonly tabs = new Map<number, DriverTab>();
  readonly remote = false;
  readonly webmcpAdvice = "";
  readonly stores = { lasting: memoryStore(), session: memoryStore() };
  readonly asked: Asked[] = [];
  /** Every evaluation and site tool that reached a page, with that page's address. */
  readonly ran: { what: string; url: string }[] = [];
  grants = ["https://a.test/*"];
  #events!: DriverEvents;
  readonly #links = new Map<number, CdpLink>();
  readonly #documents = new Map<number, Peer<unknown>>();
  #lastId = 0;
  #lastContext = 0;

  async start(events: DriverEvents) {
    this.#events = events;
  }

  setGrants(grants: string[]) {
    this.grants = grants;
    this.#events.grantsChanged();
    for (const { id } of this.tabs.values()) if (!this.#documents.has(id)) this.#connectDocument(id);
  }

  change(tabId: number, changes: Partial<DriverTab>) {
    this.tabs.set(tabId, { ...this.#tab(tabId), ...changes });
    this.#events.tabChanged(tabId);
  }

  async openTab() {
    const id = ++this.#lastId;
    const blank = { url: "about:blank", title: "", active: false, grouped: true, asleep: null };
    this.tabs.set(id, { id, windowId: 1, status: "complete", ...blank });
    return id;
  }

  async navigate(tabId: number, url: string) {
    this.#dropDocument(tabId);
    this.change(tabId, { url });
    this.#emit(tabId, "Runtime.executionContextsCleared", {});
    this.#emit(tabId, "Page.frameNavigated", { frame: this.#frame(tabId), type: "Navigation" });
    this.#announceContext(tabId);
    this.#emit(tabId, "Page.loadEventFired", {});
    this.#connectDocument(tabId);
  }

  async closeTab(tabId: number) {
    this.#links.get(tabId)?.onDetach?.("lost");
    this.#dropDocument(tabId);
    this.tabs.delete(tabId);
    this.#events.tabRemoved(tabId);
  }

  crash(tabId: number) {
    this.#emit(tabId, "Inspector.targetCrashed", {});
  }

  attached = (tabId: number) => this.#links.has(tabId);
  targetId = async (tabId: number) => `target${tabId}`;
  showTab = async (tabId: number) => this.change(tabId, { active: true });
  adoptPopup = async () => {};
  finishedDownload = () => Promise.reject(new Error("This browser has no downloads."));
  shrinkImage = async (base64: string) => base64;

  async attach(tabId: number): Promise<CdpLink> {
    const link: CdpLink = {
      send: async (method, params) => this.#answer(tabId, method, params),
      detach: async () => {
        if (this.#links.get(tabId) === link) this.#links.delete(tabId);
      },
    };
    this.#links.set(tabId, link);
    return link;
  }

  async #answer(tabId: number, method: string, { url, expression }: { url?: string; expression?: string }) {
    if (method === "Page.getFrameTree") return { frameTree: { frame: this.#frame(tabId) } };
    if (method === "Runtime.enable") this.#announceContext(tabId);
    if (method === "Page.navigate" && url) await this.navigate(tabId, url);
    // The engine's own scripts are longer than any test's.
    if (method !== "Runtime.evaluate" || !expression || expression.length > 100) return { result: {} };
    const value = expression === "document.readyState" ? "complete" : await this.#run(tabId, expression);
    return { result: { value } };
  }

  #run(tabId: number, what: string) {
    const { url } = this.#tab(tabId);
    this.ran.push({ what, url });
    return what.includes("hold") ? new Promise((finish) => this.asked.push({ tabId, what, finish })) : url;
  }

  #connectDocument(tabId: number) {
    const { url } = this.#tab(tabId);
    if (!this.grants.includes(`${new URL(url).origin}/*`)) return;
    const [engineEnd, pageEnd] = channelPair();
    const tools = ["hold", "echo"].map((name) => ({ name, description: name }));
    const answer = async (method: string, params: unknown) => {
      if (method === "report") return { url, webmcp: "on", native: true, tools };
      if (method === "runSiteTool") return { json: JSON.stringify(await this.#run(tabId, Object(params).name)) };
      return undefined;
    };
    this.#documents.set(tabId, new Peer(pageEnd, answer));
    this.#events.frameConnected({ tabId, top: true, url }, engineEnd);
  }

  #dropDocument(tabId: number) {
    this.#documents.get(tabId)?.close();
    this.#documents.delete(tabId);
  }

  #announceContext(tabId: number) {
    const id = ++this.#lastContext;
    const origin = new URL(this.#tab(tabId).url).origin;
    const context = { id, uniqueId: `context${id}`, origin, name: "", auxData: { frameId: "top", isDefault: true } };
    this.#emit(tabId, "Runtime.executionContextCreated", { context });
  }

  #frame(tabId: number) {
    return { id: "top", loaderId: `loader${this.#lastContext}`, url: this.#tab(tabId).url };
  }

  #emit(tabId: number, method: string, params: Record<string, unknown>) {
    this.#links.get(tabId)?.onEvent?.(method, params);
  }

  #tab(tabId: number): DriverTab {
    const tab = this.tabs.get(tabId);
    if (!tab) throw new Error(`No tab with id: ${tabId}.`);
    return tab;
  }
}
