import { Emitter } from "../../base/waiting.ts";
import type { Driver } from "../ports.ts";
import { Tab } from "./tab.ts";

/** The browser's tabs, by number. */
export class Tabs {
  /** The user cancelled Chrome's debugging bar. */
  readonly debuggingCanceled = new Emitter();
  /** Fires after any change that the user may see, in a tab or elsewhere. */
  readonly changes: Emitter;
  readonly #byId = new Map<number, Tab>();
  readonly driver: Driver;

  constructor(driver: Driver, changes: Emitter) {
    this.driver = driver;
    this.changes = changes;
  }

  all(): Tab[] {
    return [...this.driver.tabs.keys()].map((id) => this.expected(id));
  }

  get(id: number): Tab | undefined {
    return this.driver.tabs.has(id) ? this.expected(id) : undefined;
  }

  /** A frame script may connect a moment before the browser lists its tab. */
  expected(id: number): Tab {
    let tab = this.#byId.get(id);
    if (tab) return tab;
    tab = new Tab(id, this.driver, () => this.changes.emit());
    tab.debugger.interruptions.on((reason) => reason === "user" && this.debuggingCanceled.emit());
    this.#byId.set(id, tab);
    return tab;
  }

  /** Whether this browser has a `document.modelContext` of its own, as far as any page has shown. */
  webmcp(): boolean | null {
    const apis = this.all().flatMap(({ documents }) => documents.map(({ api }) => api));
    return apis.find((api) => api && api.webmcp !== "insecure")?.native ?? null;
  }

  async open(): Promise<Tab> {
    return this.expected(await this.driver.openTab());
  }

  remove(id: number): void {
    const tab = this.#byId.get(id);
    this.#byId.delete(id);
    tab?.end();
  }

  stop(): void {
    for (const id of this.#byId.keys()) this.remove(id);
  }
}
