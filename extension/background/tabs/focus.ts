import { ignore } from "../../../shared/base/errors.ts";
import { Emitter, Sequence } from "../../../shared/base/waiting.ts";
import type { DriverTab, Screen } from "../../../shared/engine/ports.ts";

const COVER_URL = chrome.runtime.getURL("ui/cover.html");
/** From an agent's last click until its tab is shown again. */
const COVER_MS = 3000;
/** With no key or mouse movement for this long, the user is taken to be away. */
const AWAY_SEC = 30;

/** Where the user's keyboard is, and the ways to work without taking it. */
export class Focus implements Screen {
  readonly changes = new Emitter();
  /** The last two that had the focus, the latest first. */
  latestWindows: number[] = [];
  /** A headless browser has no user to disturb. */
  readonly headless = navigator.userAgent.includes("Headless");
  readonly #tabs: ReadonlyMap<number, DriverTab>;
  /** By the tab that it hides. */
  readonly #covers = new Map<number, { id: number; timer?: ReturnType<typeof setTimeout> }>();
  readonly #covering = new Sequence();

  constructor(tabs: ReadonlyMap<number, DriverTab>) {
    this.#tabs = tabs;
    chrome.windows.onFocusChanged.addListener((windowId) => {
      if (windowId === chrome.windows.WINDOW_ID_NONE) return;
      this.latestWindows = [...new Set([windowId, ...this.latestWindows])].slice(0, 2);
      for (const tabId of this.#covers.keys()) if (tabs.get(tabId)?.windowId === windowId) this.#uncover(tabId);
      this.changes.emit();
    });
    chrome.idle.setDetectionInterval(AWAY_SEC);
    chrome.idle.onStateChanged.addListener(() => this.changes.emit());
  }

  async load(): Promise<void> {
    const focused = await chrome.windows.getLastFocused().catch(ignore);
    if (focused?.id !== undefined) this.latestWindows = [focused.id];
    for (const { id = -1 } of await chrome.tabs.query({ url: COVER_URL })) chrome.tabs.remove(id).catch(ignore);
  }

  /** The tab that the user is looking at, or was when they left Chrome. */
  async frontTab(): Promise<number | undefined> {
    const [front] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
    return [...this.#covers].find(([, cover]) => cover.id === front?.id)?.[0] ?? front?.id;
  }

  async userIsIn(tabId: number): Promise<boolean> {
    return (await chrome.windows.get((await chrome.tabs.get(tabId)).windowId)).focused;
  }

  async userIsAway(): Promise<boolean> {
    return (await chrome.idle.queryState(AWAY_SEC)) !== "active";
  }

  beforeClick(tabId: number): Promise<void> {
    if (!this.#tabs.get(tabId)?.active && !this.#covers.has(tabId)) return Promise.resolve();
    return this.#covering.run(async () => {
      const tab = await chrome.tabs.get(tabId);
      if (tab.active && !this.#covers.has(tabId)) await this.#cover(tabId, tab);
      const cover = this.#covers.get(tabId);
      clearTimeout(cover?.timer);
      if (cover) cover.timer = setTimeout(() => this.#uncover(tabId), COVER_MS);
    });
  }

  /** Puts the tab in front of its window, unless the user may be typing there. */
  async show(tabId: number): Promise<void> {
    const windowId = this.#tabs.get(tabId)?.windowId;
    const front = [...this.#tabs.values()].find((tab) => tab.active && tab.windowId === windowId);
    const nowhereToType = front?.url === "about:blank" || front?.url === chrome.runtime.getURL("ui/welcome.html");
    if (this.headless || nowhereToType || !(await this.userIsIn(tabId)))
      await chrome.tabs.update(tabId, { active: true });
  }

  async #cover(tabId: number, { windowId }: chrome.tabs.Tab): Promise<void> {
    const { focused, type } = await chrome.windows.get(windowId);
    if (focused || type !== "normal") return;
    // Made inactive first: a new tab that starts in front takes the focus.
    const { id = -1 } = await chrome.tabs.create({ url: COVER_URL, windowId, active: false });
    this.#covers.set(tabId, { id });
    await chrome.tabs.update(id, { active: true });
  }

  #uncover(tabId: number): void {
    const uncover = async () => {
      const cover = this.#covers.get(tabId);
      if (!cover) return;
      this.#covers.delete(tabId);
      clearTimeout(cover.timer);
      if ((await chrome.tabs.get(cover.id)).active) await chrome.tabs.update(tabId, { active: true }).catch(ignore);
      await chrome.tabs.remove(cover.id);
    };
    this.#covering.run(uncover).catch(ignore);
  }
}
