import { ignore } from "../../../shared/base/errors.ts";
import { ALL_SITES } from "../../../shared/base/product.ts";
import type { Engine } from "../../../shared/engine/engine.ts";
import { originPattern } from "../../../shared/policy/grants.ts";
import { parseWebUrl } from "../../../shared/tools/patterns.ts";
import type { ChromeTabs } from "../tabs/chrome-tabs.ts";
import { throttled } from "../throttle.ts";
import type { Actions } from "./actions.ts";

const TITLES = { lend: "Let agents use this tab", takeBack: "Take this tab back from agents" };

/** A page's context menu shows whichever of the two fits the tab in front. Each item only ever does what it says. */
export function serveMenu(engine: Promise<Engine>, { agents, focus }: ChromeTabs, actions: Actions): void {
  chrome.contextMenus.onClicked.addListener(({ menuItemId }, tab) => {
    const url = parseWebUrl(tab?.url ?? "");
    if (tab?.id === undefined || !url) return;
    (menuItemId === "lend"
      ? actions.agree({ origin: originPattern(url), lend: tab.id })
      : agents.takeBack(tab.id)
    ).catch(ignore);
  });
  let shown: string | undefined;
  const update = async () => {
    const id = agents.marksOf((await focus.frontTab()) ?? -1).grouped ? "takeBack" : "lend";
    if (id === shown) return;
    shown = id;
    void chrome.contextMenus.removeAll();
    chrome.contextMenus.create({
      id,
      title: TITLES[id],
      contexts: ["page", "frame", "selection"],
      documentUrlPatterns: ALL_SITES,
    });
  };
  const soon = throttled(100, () => void update());
  focus.changes.on(soon);
  void engine.then(({ changes }) => (changes.on(soon), soon()));
}
