// What a person does to a tab that its page never hears of: the address bar, Back, a dialog's answer.
import type { Protocol } from "devtools-protocol";
import type { Tab } from "../../../shared/engine/tab/tab.ts";
import type { Deed } from "../../../shared/protocol/journal.ts";
import { listen } from "./recorders.ts";

const BY_HAND = new Set(["typed", "auto_bookmark", "generated", "keyword", "reload"]);
/** A navigation that starts this soon after a page has asked for one, or has been clicked, is the page's. */
const PAGES_OWN_MS = 1000;

export interface DeedListener {
  did(deed: Deed, at: number): void;
  lastGestureAt(): number;
}

export function watchBrowserDeeds(tab: Tab, listener: DeedListener, signal: AbortSignal): void {
  const did = (action: string, args: unknown[], at = Date.now()) => listener.did({ action, elements: [], args }, at);
  const isTop = ({ tabId, frameId }: { tabId: number; frameId: number }) => tabId === tab.id && frameId === 0;
  let start: { url: string; at: number } | undefined;
  let askedAt = 0;

  const stop = tab.debugger.events.on(({ method, params }) => {
    if (method === "Page.frameRequestedNavigation" && params.frameId === tab.page?.mainFrame()?.id)
      askedAt = Date.now();
    if (method === "Page.downloadWillBegin") did("waitForDownload", []);
    if (method !== "Page.javascriptDialogClosed") return;
    const { result: accept, userInput } = params as unknown as Protocol.Page.JavascriptDialogClosedEvent;
    // The page's answer to it may already be on its way.
    did("handleDialog", [{ accept, promptText: userInput || undefined }], Date.now() - 1);
  });
  signal.addEventListener("abort", stop);

  const { onBeforeNavigate, onCommitted, onHistoryStateUpdated, onReferenceFragmentUpdated } = chrome.webNavigation;
  listen(onBeforeNavigate, signal, (event) => {
    if (isTop(event)) start = { url: event.url, at: Math.floor(event.timeStamp) };
  });
  for (const arrival of [onCommitted, onHistoryStateUpdated, onReferenceFragmentUpdated]) {
    listen(arrival, signal, (event) => {
      if (!isTop(event)) return;
      const loaded = arrival === onCommitted;
      const { url, at } = (loaded && start) || { url: event.url, at: Math.floor(event.timeStamp) };
      if (loaded) start = undefined;
      const byHand = event.transitionQualifiers.includes("forward_back")
        ? at - listener.lastGestureAt() > PAGES_OWN_MS
        : loaded && BY_HAND.has(event.transitionType) && at - askedAt > PAGES_OWN_MS;
      if (byHand) did("gotoUrl", [url], at);
    });
  }
}
