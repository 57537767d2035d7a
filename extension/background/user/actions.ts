import { ignore, messageOf } from "../../../shared/base/errors.ts";
import type { Engine } from "../../../shared/engine/engine.ts";
import type { Yes } from "../../../shared/protocol/control.ts";
import type { ChromeTabs } from "../tabs/chrome-tabs.ts";

/** What a click of the user's does. Chrome honours a gesture only until the first `await`, so each asks it at once. */
export class Actions {
  readonly #engine: Promise<Engine>;
  readonly #tabs: ChromeTabs;

  constructor(engine: Promise<Engine>, tabs: ChromeTabs) {
    this.#engine = engine;
    this.#tabs = tabs;
    chrome.runtime.onMessage.addListener((message: { yes?: Yes } | null, { origin }, reply) => {
      if (origin !== location.origin || !message?.yes) return false;
      this.agree(message.yes).then(
        () => reply(null),
        (error: unknown) => reply(messageOf(error)),
      );
      return true;
    });
  }

  /** A no to Chrome's prompt is a no to all of it. */
  async agree(yes: Yes): Promise<void> {
    const granted = await chrome.permissions.request({ origins: [yes.origin] });
    const { access, questions } = (await this.#engine).controls;
    if (!("lend" in yes)) return granted ? access.accept(yes) : access.dismiss(yes);
    if (yes.question !== undefined) questions.answer(yes.question, { approved: granted });
    if (granted) await this.#tabs.agents.lend(yes.lend);
  }

  /** Brings the browser forward, on `tabId` if there is one. */
  comeOver({ tabId, panel }: { tabId?: number; panel?: boolean } = {}): void {
    const windowId = this.#tabs.tabs.get(tabId ?? -1)?.windowId ?? this.#tabs.focus.latestWindows[0];
    if (windowId === undefined) return;
    // A window without a side panel, such as a popup's, gets the same page as a tab.
    if (panel) chrome.sidePanel.open({ windowId }).catch(() => chrome.tabs.create({ url: "ui/panel.html" }));
    if (tabId !== undefined) chrome.tabs.update(tabId, { active: true }).catch(ignore);
    chrome.windows.update(windowId, { focused: true }).catch(ignore);
  }
}
