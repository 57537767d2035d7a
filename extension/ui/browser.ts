import browser from "webextension-polyfill";
import type { Yes } from "../../shared/protocol/control.ts";

/** Chrome shows its prompt only for a user's gesture, so call this before any `await`. */
export function grant(origins: string[]): Promise<boolean> {
  return browser.permissions.request({ origins });
}

/** Needs a user's gesture, like `grant`. */
export async function sayYes(yes: Yes): Promise<void> {
  const problem = await browser.runtime.sendMessage<{ yes: Yes }, string | null>({ yes });
  if (problem) throw new Error(problem);
}

export function revoke(origins: string[]): Promise<boolean> {
  return browser.permissions.remove({ origins });
}

export interface ActiveTab {
  id: number;
  windowId: number;
  url: string;
}

/** Tells of this window's active tab, now and whenever it changes or navigates. Returns how to stop. */
export function watchActiveTab(onTab: (tab: ActiveTab) => void): () => void {
  const look = () =>
    void browser.tabs.query({ active: true, currentWindow: true }).then(([tab]) => {
      if (tab?.id !== undefined && tab.windowId !== undefined)
        onTab({ id: tab.id, windowId: tab.windowId, url: tab.url ?? "" });
    });
  const lookIfActive = (_id: number, _change: unknown, tab: browser.Tabs.Tab) => {
    if (tab.active) look();
  };
  browser.tabs.onActivated.addListener(look);
  browser.tabs.onUpdated.addListener(lookIfActive);
  look();
  return () => {
    browser.tabs.onActivated.removeListener(look);
    browser.tabs.onUpdated.removeListener(lookIfActive);
  };
}

export async function goToTab(tabId: number): Promise<void> {
  const { windowId } = await browser.tabs.update(tabId, { active: true });
  if (windowId !== undefined) await browser.windows.update(windowId, { focused: true });
}

/** Needs a user's gesture, like `grant`. */
export function openSidePanel(windowId: number): Promise<void> {
  return chrome.sidePanel.open({ windowId });
}

export function openSetupGuide(): Promise<unknown> {
  return browser.tabs.create({ url: browser.runtime.getURL("ui/welcome.html") });
}

export function openWebmcpFlag(): Promise<unknown> {
  return browser.tabs.create({ url: "chrome://flags/#enable-webmcp-testing" });
}

const BRANDS = { "Microsoft Edge": "edge", Brave: "brave", "Google Chrome": "chrome" };

/** As `setup chrome --browser` names it. */
export function thisBrowser(): string {
  const { userAgentData } = navigator as { userAgentData?: { brands: { brand: string }[] } };
  const [, name] =
    Object.entries(BRANDS).find(([name]) => userAgentData?.brands.some(({ brand }) => brand === name)) ?? [];
  return name ?? "chromium";
}
