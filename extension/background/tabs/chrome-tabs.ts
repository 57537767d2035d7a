import { ignore } from "../../../shared/base/errors.ts";
import type { DriverEvents, DriverTab } from "../../../shared/engine/ports.ts";
import { AgentTabs } from "./agent-tabs.ts";
import { Focus } from "./focus.ts";

type TabEvents = Pick<DriverEvents, "tabChanged" | "tabRemoved" | "popupOpened">;

/** Where the user was when a tab appeared. */
interface Before {
  tabId: number | undefined;
  windowId: number | undefined;
}

/** A mirror of Chrome's tabs. */
export class ChromeTabs {
  readonly tabs = new Map<number, DriverTab & { before: Before; openerId?: number }>();
  readonly focus = new Focus(this.tabs);
  readonly agents = new AgentTabs((tabId) => this.#restate(tabId));
  events: TabEvents | undefined;
  readonly #closing = new Set<number>();

  constructor() {
    const refresh = (tabId: number) => void this.refresh(tabId);
    chrome.tabs.onCreated.addListener((tab) => this.#set(tab));
    chrome.tabs.onUpdated.addListener((tabId, change, tab) => {
      // A closing tab leaves its group first. Reading it again tells that from the user's dragging it out.
      if (change.groupId !== undefined) refresh(tabId);
      else if (this.tabs.has(tabId)) this.#set(tab);
    });
    chrome.tabs.onAttached.addListener(refresh);
    chrome.tabs.onRemoved.addListener((tabId) => this.#remove(tabId));
    chrome.tabs.onReplaced.addListener((addedId, removedId) => {
      this.#remove(removedId);
      refresh(addedId);
    });
    chrome.tabs.onActivated.addListener(({ tabId, windowId }) => {
      for (const tab of this.tabs.values()) if (tab.windowId === windowId) tab.active = tab.id === tabId;
      this.#restate(tabId);
    });
    // Unlike a tab's `openerTabId`, this names the page that really opened it, even from the background.
    chrome.webNavigation.onCreatedNavigationTarget.addListener(({ tabId, sourceTabId }) => {
      const report = () => {
        const tab = this.tabs.get(tabId);
        if (!tab) return;
        tab.openerId = sourceTabId;
        this.events?.popupOpened(tabId, sourceTabId);
      };
      if (this.tabs.has(tabId)) report();
      else void this.refresh(tabId).then(report);
    });
  }

  async load(): Promise<void> {
    await Promise.all([this.agents.load(), this.focus.load()]);
    for (const tab of await chrome.tabs.query({})) this.#set(tab);
  }

  async refresh(tabId: number): Promise<void> {
    const tab = await chrome.tabs.get(tabId).catch(ignore);
    if (tab) this.#set(tab);
  }

  async open(): Promise<number> {
    const tabId = await this.agents.open();
    await this.refresh(tabId);
    return tabId;
  }

  async adopt(tabId: number, duringCall: boolean): Promise<void> {
    const { before, openerId } = this.tabs.get(tabId) ?? {};
    const tab = await chrome.tabs.get(tabId);
    const agentsDoing = duringCall || before?.tabId !== openerId;
    if (before && agentsDoing) {
      if (tab.active && before.tabId !== undefined)
        await chrome.tabs.update(before.tabId, { active: true }).catch(ignore);
      if (tab.active && before.windowId !== undefined && before.windowId !== tab.windowId)
        await chrome.windows.update(before.windowId, { focused: true }).catch(ignore);
    }
    await this.agents.adopt(tabId, tab.windowId, agentsDoing);
    await this.refresh(tabId);
  }

  /** Chrome quits with its last tab, so that one gets a successor. */
  async close(tabId: number): Promise<void> {
    this.#closing.add(tabId);
    try {
      if ([...this.tabs.keys()].every((id) => this.#closing.has(id))) await chrome.tabs.create({ active: false });
      await chrome.tabs.remove(tabId);
    } finally {
      this.#closing.delete(tabId);
    }
  }

  #set(tab: chrome.tabs.Tab): void {
    const { id, windowId, url = "", title = "", active, status = "complete", discarded, frozen } = tab;
    if (id === undefined) return;
    const asleep = discarded || status === "unloaded" ? "discarded" : frozen ? "frozen" : null;
    const known = this.tabs.get(id) ?? { before: this.#before(id, windowId) };
    this.agents.notice(id, tab);
    this.tabs.set(id, { ...known, id, windowId, url, title, active, status, asleep, ...this.agents.marksOf(id) });
    this.events?.tabChanged(id);
  }

  #restate(tabId: number): void {
    const tab = this.tabs.get(tabId);
    if (!tab) return;
    Object.assign(tab, this.agents.marksOf(tabId));
    this.events?.tabChanged(tabId);
  }

  #before(tabId: number, windowId: number): Before {
    const others = [...this.tabs.values()].filter((tab) => tab.id !== tabId && tab.active);
    const newWindow = !others.some((tab) => tab.windowId === windowId);
    const userWindow = this.focus.latestWindows.find((id) => !newWindow || id !== windowId);
    const covered = others.find((tab) => tab.windowId === (newWindow ? userWindow : windowId));
    return { tabId: covered?.id, windowId: userWindow };
  }

  #remove(tabId: number): void {
    this.agents.forget(tabId);
    if (this.tabs.delete(tabId)) this.events?.tabRemoved(tabId);
  }
}
