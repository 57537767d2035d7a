import { ignore } from "../../../shared/base/errors.ts";
import type { Changes } from "../../../shared/base/waiting.ts";
import type { Focus } from "../tabs/focus.ts";
import { throttled } from "../throttle.ts";
import type { Notice } from "./notices.ts";

/** A question that settles by itself within this, as at a redirect, never shows. */
const DELAY_MS = 150;
const AT_ONCE = 3;

/** The system's notifications reach the user in any program, and take no key. */
export function showNotifications(changes: Changes, notices: () => Notice[], focus: Focus): void {
  let shown = new Map<string, Notice>();
  const update = () => {
    const wanted = new Map([...new Map(notices().map((notice) => [notice.id, notice]))].slice(-AT_ONCE));
    for (const id of shown.keys()) if (!wanted.has(id)) chrome.notifications.clear(id).catch(ignore);
    for (const { id, title, text, buttons } of wanted.values()) {
      if (shown.has(id)) continue;
      const look = { type: "basic", iconUrl: "/icons/128.png", priority: 2, requireInteraction: true } as const;
      const words = { title, message: text, buttons: Object.keys(buttons).map((title) => ({ title })) };
      chrome.notifications.create(id, { ...look, ...words }).catch(ignore);
    }
    const [windowId] = focus.latestWindows;
    const news = [...wanted.keys()].some((id) => !shown.has(id));
    if (windowId !== undefined && (news || (shown.size > 0 && wanted.size === 0)))
      chrome.windows.update(windowId, { drawAttention: news }).catch(ignore);
    shown = wanted;
  };
  chrome.notifications.onClicked.addListener((id) => shown.get(id)?.open());
  chrome.notifications.onButtonClicked.addListener((id, index) =>
    Object.values(shown.get(id)?.buttons ?? {})[index]?.(),
  );
  // Those of an earlier service worker have no question behind them.
  void chrome.notifications.getAll().then((earlier) => {
    for (const id of Object.keys(earlier)) if (!shown.has(id)) chrome.notifications.clear(id).catch(ignore);
  });
  changes.on(throttled(DELAY_MS, update));
}
