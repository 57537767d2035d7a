import type { Protocol } from "devtools-protocol";
import { CodedError, ignore } from "../../../shared/base/errors.ts";
import { ALL_SITES } from "../../../shared/base/product.ts";
import type { CdpLink, Driver, DriverEvents, FinishedDownload, Store } from "../../../shared/engine/ports.ts";
import { within } from "../../../shared/base/waiting.ts";
import shrinkBundle from "../../../shared/page/shrink-image.ts?bundle";
import { evaluate, inBlankPage } from "./blank-page.ts";
import type { Session } from "./connection.ts";
import { Downloads } from "./downloads.ts";
import { linkOver } from "./link.ts";
import type { OwnTabs } from "./own-tabs.ts";
import { RemoteTab } from "./tab.ts";

/** How long a hung page may hold up the start, and the end. */
const FIRST_LOOK_MS = 2000;
const LEAVE_MS = 500;

/** What outlasts a connection. */
export interface DriverMemory {
  stores: { lasting: Store; session: Store };
  ownTabs: OwnTabs;
  /** A tab keeps its number through a reconnect, and no number is used twice. */
  tabIdOf(targetId: string): number;
}

/** Any Chrome, through the browser's session of one CDP connection. */
export class CdpDriver implements Driver {
  readonly tabs = new Map<number, RemoteTab>();
  readonly grants = ALL_SITES;
  readonly remote = true;
  readonly webmcpAdvice =
    'Start the browser with --enable-features=WebMCP. With Browserless, add launch={"args":["--enable-features=WebMCP"]} to the address.';
  readonly stores: DriverMemory["stores"];
  readonly #browser: Session;
  readonly #memory: DriverMemory;
  readonly #allTabs: boolean;
  readonly #byTarget = new Map<string, RemoteTab>();
  readonly #downloads: Downloads;

  /** Without `allTabs` the driver puts nothing into, and hears nothing from, tabs that are not ours. */
  constructor(browser: Session, memory: DriverMemory, allTabs: boolean) {
    this.#browser = browser;
    this.#memory = memory;
    this.#allTabs = allTabs;
    this.stores = memory.stores;
    this.#downloads = new Downloads(browser);
  }

  async start(events: DriverEvents): Promise<void> {
    const browser = this.#browser;
    let started = false;
    const seen = ({ targetInfo }: { targetInfo: Protocol.Target.TargetInfo }) => {
      const known = this.#byTarget.get(targetInfo.targetId);
      if (known) return known.listed(targetInfo);
      const tab = this.#add(targetInfo, events);
      if (!tab || !started) return;
      const opener = this.#byTarget.get(targetInfo.openerId ?? "");
      if (this.#allTabs || opener?.grouped) tab.watch().catch(ignore);
      events.tabChanged(tab.id);
      if (opener) events.popupOpened(tab.id, opener.id);
    };
    browser.on("Target.targetCreated", seen);
    browser.on("Target.targetInfoChanged", seen);
    browser.on("Target.targetDestroyed", ({ targetId }) => this.#remove(targetId, events));
    await browser.send("Target.setDiscoverTargets", { discover: true, filter: [{ type: "page" }] });
    started = true;

    const { ownTabs } = this.#memory;
    await ownTabs.claimLeftovers(new Set(this.#byTarget.keys()));
    for (const tab of this.tabs.values()) tab.grouped = ownTabs.has(tab.targetId);
    const watched = [...this.tabs.values()].filter((tab) => tab.grouped || this.#allTabs).map((tab) => tab.watch());
    await within(Promise.allSettled(watched), { ms: FIRST_LOOK_MS });
  }

  async stop(): Promise<void> {
    const left = Promise.all([...this.tabs.values()].map((tab) => tab.leave()));
    await Promise.all([within(left, { ms: LEAVE_MS }), this.#memory.ownTabs.saved(), this.#downloads.dispose()]);
  }

  async targetId(tabId: number): Promise<string> {
    return this.#tab(tabId).targetId;
  }

  async openTab(): Promise<number> {
    const { targetId } = await this.#browser.send("Target.createTarget", { url: "about:blank", background: true });
    const tab = this.#tab(this.#memory.tabIdOf(targetId));
    this.#group(tab);
    await tab.watch();
    return tab.id;
  }

  async adoptPopup(tabId: number): Promise<void> {
    const tab = this.#tab(tabId);
    this.#group(tab);
    await tab.session();
  }

  async navigate(tabId: number, url: string): Promise<void> {
    await this.#tab(tabId).navigate(url);
  }

  async closeTab(tabId: number): Promise<void> {
    (await this.#tab(tabId).session()).post("Page.close");
  }

  async showTab(tabId: number): Promise<void> {
    const shown = this.#tab(tabId);
    await this.#browser.send("Target.activateTarget", { targetId: shown.targetId });
    for (const tab of this.tabs.values()) if (tab.windowId === shown.windowId) tab.change({ active: tab === shown });
  }

  async attach(tabId: number): Promise<CdpLink> {
    const { targetId } = this.#tab(tabId);
    this.#downloads.watch();
    return linkOver(await this.#browser.attach(targetId));
  }

  finishedDownload(url: string, startedAt: number, signal: AbortSignal): Promise<FinishedDownload> {
    return this.#downloads.finished(url, startedAt, signal);
  }

  shrinkImage(base64: string, maxSide: number): Promise<string> {
    const expression = `${shrinkBundle}.shrinkImage(${JSON.stringify(base64)}, ${maxSide})`;
    return inBlankPage(this.#browser, async (page) => String((await evaluate(page, expression)).value));
  }

  #tab(tabId: number): RemoteTab {
    const tab = this.tabs.get(tabId);
    if (!tab) throw new CodedError("tab_not_found", `Tab ${tabId} is closed. Call list_tabs to see the open ones.`);
    return tab;
  }

  #add(info: Protocol.Target.TargetInfo, events: DriverEvents): RemoteTab | undefined {
    // A subtype marks a page that is not a tab yet, such as a prerendered one.
    if (info.type !== "page" || info.subtype || info.url.startsWith("devtools:")) return undefined;
    const tab = new RemoteTab(this.#memory.tabIdOf(info.targetId), info, this.#browser, events);
    this.tabs.set(tab.id, tab);
    this.#byTarget.set(tab.targetId, tab);
    return tab;
  }

  #remove(targetId: string, events: DriverEvents): void {
    const tab = this.#byTarget.get(targetId);
    if (!tab) return;
    this.tabs.delete(tab.id);
    this.#byTarget.delete(targetId);
    this.#memory.ownTabs.remove(targetId);
    events.tabRemoved(tab.id);
  }

  #group(tab: RemoteTab): void {
    this.#memory.ownTabs.add(tab.targetId);
    tab.change({ grouped: true });
  }
}
