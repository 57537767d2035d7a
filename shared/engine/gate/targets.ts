import { CodedError } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { until } from "../../base/waiting.ts";
import { BLANK, decideDestination, originOf, permits, UNKNOWN_SITE } from "../../policy/sites.ts";
import type { PageState, TabInfo } from "../../protocol/runner.ts";
import { closeTab, load } from "../call/navigation.ts";
import { ROOT } from "../debugger/page-model.ts";
import { viewDialog } from "../tab/dialogs.ts";
import type { Tab } from "../tab/tab.ts";
import { describeTabs } from "../tab/view.ts";
import { type Caller, type Place, sessionIdOf, type Target } from "./caller.ts";

export async function tabInfos(caller: Caller, tabs = caller.visibleTabs()): Promise<TabInfo[]> {
  const described = await describeTabs(caller.client, caller.rights(), tabs);
  return described.map(({ target_id: targetId, tab_id: tabId, title, url, withheld }) => {
    return { targetId, tabId, title, url, withheld };
  });
}

/** By target id or tab number, among the caller's own. */
export async function findTarget(caller: Caller, id: string | number): Promise<Target> {
  if (typeof id === "number") return { tabId: id };
  for (const { id: tabId, page } of caller.joinedTabs()) {
    const session = page?.sessionOfTarget(id);
    if (session !== undefined) return session === ROOT ? { tabId } : { tabId, frameId: id };
  }
  const tabs = caller.ownership.tabs.all();
  const targetIds = await Promise.all(tabs.map((tab) => tab.targetId().catch(() => undefined)));
  const tab = tabs[targetIds.indexOf(id)];
  if (tab) return { tabId: tab.id };
  throw new CodedError("tab_not_found", "No target with given id found. Use one from listTabs or iframeTarget.");
}

export async function sessionFor(caller: Caller, id: string | number, attach: boolean): Promise<{ sessionId: string }> {
  const target = await findTarget(caller, id);
  const tab = caller.join(target.tabId);
  if (attach) caller.attached = target;
  await caller.running.tryAttach(tab);
  return { sessionId: sessionIdOf(target) };
}

/** Still blank, but spoken for. */
const loading = new WeakSet<Tab>();

export async function newTab(caller: Caller, url: string, attach: boolean): Promise<{ targetId: string }> {
  const call = caller.running;
  const client = caller.requireClient("tab_not_allowed", "another tab");
  await caller.gate.authorize(call, () => decideDestination(url) ?? { sites: [url] });
  const current = attach ? caller.attachedTab : undefined;
  const blank = current?.address === BLANK && !loading.has(current) ? current : undefined;
  const tab = blank ?? (await caller.ownership.openBlank(client));
  if (!blank) call.openedTabs.add(tab);
  caller.join(tab.id);
  if (attach) caller.attached = { tabId: tab.id };
  if (url === BLANK) await call.tryAttach(tab);
  else {
    loading.add(tab);
    await load(call, tab, url, "committed").finally(() => loading.delete(tab));
  }
  return { targetId: await tab.targetId() };
}

export async function closeTarget(caller: Caller, target = caller.attached): Promise<void> {
  if (!target || target.frameId) throw new CodedError("tab_not_found", "That is no tab. Pass one from listTabs.");
  caller.requireClient("tab_not_allowed", "closeTab");
  const tab = caller.join(target.tabId);
  await caller.gate.approve(caller.running, tab.address);
  await closeTab(caller.running, tab);
  if (caller.attached?.tabId === tab.id) caller.attached = undefined;
}

export function framesOf(
  caller: Caller,
  { tab: { id: tabId }, connection }: Omit<Place, "session">,
): PageState["frames"] {
  const { page } = connection;
  const facts = caller.facts({ connection, session: ROOT });
  const below = (parentId: string | undefined): PageState["frames"] =>
    [...page.frames.values()].flatMap((frame) => {
      const site = frame.parentId === parentId ? facts.frame(frame.id) : undefined;
      if (site === undefined) return [];
      const shown = permits(caller.rights(), site);
      const owner = frame.session === ROOT ? undefined : page.mainFrame(frame.session)?.id;
      const described = {
        frameId: frame.id,
        parentId: parentId ?? null,
        sessionId: sessionIdOf({ tabId, frameId: owner }),
        outOfProcess: owner === frame.id,
        url: shown ? frame.url : originOf(frame.url),
        contextId: (shown && page.defaultContext(frame)?.description.id) || null,
      };
      return [described, ...below(frame.id)];
    });
  return below(undefined);
}

export async function pageState(caller: Caller): Promise<PageState> {
  const target = await caller.home();
  const place = await caller.place(target);
  const { connection, session } = place;
  const site = () => caller.facts(place).page();
  const known = () => connection.closed || connection.page.dialog || (connection.complete && site() !== UNKNOWN_SITE);
  await until(place.tab.changes, known, caller.running.bounds(TIMING.answerMs));
  const [tab] = await tabInfos(caller, [place.tab]);
  if (!tab) throw new CodedError("tab_not_found", "The attached tab has closed. Use newTab or switchTab.");
  const { dialog } = connection.page;
  const address = connection.page.mainFrame(session)?.url ?? tab.url;
  return {
    tab,
    sessionId: sessionIdOf(target),
    withheldOrigin: permits(caller.rights(), site()) ? null : originOf(site() === UNKNOWN_SITE ? address : site()),
    dialog: dialog && viewDialog(caller.rights(), dialog),
    frames: framesOf(caller, place),
  };
}
