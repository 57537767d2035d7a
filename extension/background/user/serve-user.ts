import { ignore } from "../../../shared/base/errors.ts";
import type { Engine } from "../../../shared/engine/engine.ts";
import type { Bridge } from "../bridge.ts";
import type { ChromeTabs } from "../tabs/chrome-tabs.ts";
import { Actions } from "./actions.ts";
import { showBadge } from "./badge.ts";
import { showBanners } from "./banners.ts";
import { serveMenu } from "./menu.ts";
import { noticesOf } from "./notices.ts";
import { showNotifications } from "./notifications.ts";
import { tidyWhenIdle } from "./tidy.ts";
import { serveViews } from "./views.ts";

/** Our own commands connect under names that start with this. */
const OWN_COMMAND = "xwebmcp ";

function rememberLastClient(started: Promise<Engine>): () => string | null {
  let last: string | null = null;
  void Promise.all([started, chrome.storage.local.get<{ client?: { name: string } }>("client")]).then(
    ([{ changes, controls }, { client }]) => {
      last = client?.name ?? null;
      changes.on(() => {
        const { name } = [...controls.ownership.clients].findLast(({ name }) => !name.startsWith(OWN_COMMAND)) ?? {};
        if (name === undefined || name === last) return;
        last = name;
        chrome.storage.local.set({ client: { version: 1, name } }).catch(ignore);
      });
      changes.emit();
    },
  );
  return () => last;
}

/** Everything by which the user sees and steers agents. Call it while the service worker's script first runs. */
export function serveUser(started: Promise<{ engine: Engine; bridge: Bridge }>, tabs: ChromeTabs): void {
  const engine = started.then(({ engine }) => engine);
  const actions = new Actions(engine, tabs);
  serveViews(started, rememberLastClient(engine));
  serveMenu(engine, tabs, actions);
  void started.then(({ engine, bridge }) => {
    const notices = () => noticesOf(engine.controls, actions);
    showBadge(engine, bridge);
    showNotifications(engine.changes, notices, tabs.focus);
    showBanners(engine.changes, notices);
    tidyWhenIdle(engine, tabs.agents);
  });
}
