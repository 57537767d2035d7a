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

/** Runs in the page, from its source, in our own world. `null` removes it. A promise from it would hold back the page's load. */
function drawBanner(words: Words | null): void {
  const world = globalThis as { removeBanner?: () => void };
  world.removeBanner?.();
  if (!words) return;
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
  world.removeBanner = () => host.remove();
  addEventListener("pagehide", world.removeBanner, { once: true });
  row.append(
    Object.assign(make("button", "Move"), { className: "link", onclick: () => box.classList.toggle("moved") }),
  );
  for (const label of words.buttons) {
    const onclick = ({ isTrusted }: Event) =>
      isTrusted && (host.remove(), chrome.runtime.sendMessage({ bannerButton: label }));
    row.append(Object.assign(make("button", label), { onclick }));
  }
}

function draw(tabId: number, notice: Notice | undefined): void {
  const words = notice?.banner ? { ...notice.banner, text: notice.text, styles } : null;
  chrome.scripting.executeScript({ target: { tabId }, func: drawBanner, args: [words] }).catch(ignore);
}

/** Shows a question in the page that it is about, on every granted site that the tab goes through. */
export function showBanners(changes: Changes, notices: () => Notice[]): void {
  let shown = new Map<number, Notice>();
  changes.on(() => {
    const before = shown;
    shown = new Map(notices().flatMap((notice) => (notice.banner ? [[notice.banner.tabId, notice]] : [])));
    for (const tabId of new Set([...before.keys(), ...shown.keys()]))
      if (before.get(tabId)?.id !== shown.get(tabId)?.id) draw(tabId, shown.get(tabId));
  });
  chrome.runtime.onMessage.addListener((message: { bannerButton?: string } | null, { tab, frameId }) => {
    const notice = frameId === 0 ? shown.get(tab?.id ?? -1) : undefined;
    const label = notice?.banner?.buttons.find((each) => each === message?.bannerButton);
    if (label) notice?.buttons[label]?.();
  });
  chrome.webNavigation.onCommitted.addListener(({ tabId, frameId }) => {
    if (frameId === 0 && shown.has(tabId)) draw(tabId, shown.get(tabId));
  });
}
