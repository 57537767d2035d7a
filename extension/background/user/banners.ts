import { ignore } from "../../../shared/base/errors.ts";
import type { Changes } from "../../../shared/base/waiting.ts";
import styles from "../../ui/styles/banner.css?inline";
import type { Notice } from "./notices.ts";

interface Words {
  title: string;
  text: string;
  buttons: string[];
  styles: string;
}

/** Runs in the page, from its source, in our own world. Gives the button that the user pressed. `null` removes it. */
function drawBanner(words: Words | null): Promise<string | null> {
  const world = globalThis as { removeBanner?: () => void };
  world.removeBanner?.();
  if (!words) return Promise.resolve(null);
  const make = (tag: string, textContent = "") => Object.assign(document.createElement(tag), { textContent });
  const [host, box, row] = [make("xwebmcp-banner"), make("section"), make("div")];
  const root = host.attachShadow({ mode: "closed" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(words.styles);
  root.adoptedStyleSheets = [sheet];
  Object.assign(box, { popover: "manual", ariaLabel: "xwebmcp", ariaLive: "polite" });
  box.append(
    make("small", "xwebmcp"),
    make("h2", words.title),
    Object.assign(make("p", words.text), { dir: "auto" }),
    row,
  );
  root.append(box);
  document.documentElement.append(host);
  box.showPopover();
  return new Promise((resolve) => {
    const end = (pressed: string | null) => (host.remove(), resolve(pressed));
    world.removeBanner = () => end(null);
    addEventListener("pagehide", world.removeBanner, { once: true });
    row.append(
      Object.assign(make("button", "Move"), { className: "link", onclick: () => box.classList.toggle("moved") }),
    );
    for (const label of words.buttons)
      row.append(Object.assign(make("button", label), { onclick: ({ isTrusted }: Event) => isTrusted && end(label) }));
  });
}

async function draw(tabId: number, notice: Notice | undefined): Promise<void> {
  const words = notice?.banner
    ? { title: notice.banner.title, text: notice.text, buttons: notice.banner.buttons, styles }
    : null;
  // Not `injectImmediately`, which would hold back the page's load event until a button is pressed.
  const [drawn] = await chrome.scripting.executeScript({
    target: { tabId },
    func: drawBanner,
    args: [words],
  });
  if (drawn?.result) notice?.buttons[drawn.result]?.();
}

/** Shows a question in the page that it is about, on every granted site that the tab goes through. */
export function showBanners(changes: Changes, notices: () => Notice[]): void {
  let shown = new Map<number, Notice>();
  changes.on(() => {
    const before = shown;
    shown = new Map(notices().flatMap((notice) => (notice.banner ? [[notice.banner.tabId, notice]] : [])));
    for (const tabId of new Set([...before.keys(), ...shown.keys()]))
      if (before.get(tabId)?.id !== shown.get(tabId)?.id) draw(tabId, shown.get(tabId)).catch(ignore);
  });
  chrome.webNavigation.onCommitted.addListener(({ tabId, frameId }) => {
    if (frameId === 0 && shown.has(tabId)) draw(tabId, shown.get(tabId)).catch(ignore);
  });
}
