import { CodedError } from "../../base/errors.ts";
import type { PageState, TabInfo } from "../../protocol/runner.ts";
import { BLANK, decideDestination, originOf, permits, UNKNOWN_SITE } from "../../policy/sites.ts";
import { ROOT } from "../debugger/page-model.ts";
import { viewDialog } from "../dialogs.ts";
import { ANSWER_MS, closeTab, load, openBlankTab } from "../navigation.ts";
import { addressOf, describeTabs } from "../tab-view.ts";
import { until } from "../../base/waiting.ts";
import { type Caller, type Place, sessionIdOf, type Target } from "./caller.ts";

export async function tabInfos(caller: Caller, tabIds = caller.visibleTabs()): Promise<TabInfo[]> {
  const tabs = await describeTabs(caller.services, caller.client, caller.rights(), tabIds);
  return tabs.map(({ target_id, tab_id, title, url, withheld }) => ({
    targetId: target_id,
    tabId: tab_id,
    title,
    url,
    withheld,
  }));
}

/** By target id or tab number, among the caller's own. */
export async function findTarget(caller: Caller, id: string | number): Promise<Target> {
  if (typeof id === "number") return { tabId: id };
  for (const { tabId, connection } of caller.joinedTabs()) {
    const session = connection?.page.sessionOfTarget(id);
    if (session !== undefined) return session === ROOT ? { tabId } : { tabId, frameId: id };
  }
  const { driver } = caller.services;
  const tabIds = [...driver.tabs.keys()];
  const targetIds = await Promise.all(tabIds.map((tabId) => driver.targetId(tabId).catch(() => "")));
  const tabId = id === "" ? undefined : tabIds[targetIds.indexOf(id)];
  if (tabId !== undefined) return { tabId };
  throw new CodedError("tab_not_found", "No target with given id found. Use one from listTabs or iframeTarget.");
}

export async function sessionFor(caller: Caller, id: string | number, attach: boolean): Promise<{ sessionId: string }> {
  const target = await findTarget(caller, id);
  caller.join(target.tabId);
  if (attach) caller.attached = target;
  await caller.running.tryAttach(target.tabId);
  return { sessionId: sessionIdOf(target) };
}

export async function newTab(caller: Caller, url: string, attach: boolean): Promise<{ targetId: string }> {
  const { services, running: call } = caller;
  const client = caller.requireClient("tab_not_allowed", "another tab");
  const refusal = decideDestination(url);
  if (refusal) throw call.refuse(refusal);
  await services.supervisor.question(call, url);
  const current = attach ? caller.attached?.tabId : undefined;
  const reused = current !== undefined && services.driver.tabs.has(current) && addressOf(services, current) === BLANK;
  const tabId = reused ? current : await openBlankTab(services, client);
  if (!reused) call.openedTabs.add(tabId);
  caller.join(tabId);
  if (attach) caller.attached = { tabId };
  if (url === BLANK) await call.tryAttach(tabId);
  else await load(services, call, tabId, url, "committed");
  return { targetId: await services.driver.targetId(tabId) };
}

export async function closeTarget(caller: Caller, target = caller.attached): Promise<void> {
  if (!target || target.frameId) throw new CodedError("tab_not_found", "That is no tab. Pass one from listTabs.");
  caller.requireClient("tab_not_allowed", "closeTab");
  caller.join(target.tabId);
  await caller.services.supervisor.question(caller.running, addressOf(caller.services, target.tabId));
  await closeTab(caller.services, caller.running, target.tabId);
  if (caller.attached?.tabId === target.tabId) caller.attached = undefined;
}

export function framesOf(caller: Caller, { tab: { tabId }, connection }: Omit<Place, "session">): PageState["frames"] {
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
  await until(place.tab.changes, known, { ms: ANSWER_MS, signal: caller.running.signal });
  const [tab] = await tabInfos(caller, [target.tabId]);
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
