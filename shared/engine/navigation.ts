import type { Protocol } from "devtools-protocol";
import { CodedError, hasCode, ignore } from "../base/errors.ts";
import { TIMING } from "../base/limits.ts";
import { decideDestination, originOf } from "../policy/sites.ts";
import { withoutFragment } from "../tools/patterns.ts";
import type { Call } from "./calls/call.ts";
import type { Client } from "./client.ts";
import type { Connection } from "./debugger/connection.ts";
import type { Dialog, PageModel } from "./debugger/page-model.ts";
import { dialogRefusal } from "./dialogs.ts";
import type { Frame } from "./frames.ts";
import type { Services } from "./services.ts";
import { until, within } from "../base/waiting.ts";

/** How long a page that is not navigating gets to answer before it is taken for busy. */
export const ANSWER_MS = 1000;

export type Milestone = "committed" | "interactive" | "complete";

function reached(page: PageModel, milestone: Milestone): boolean {
  if (page.navigating()) return false;
  return milestone === "committed" || page.readyState === "complete" || page.readyState === milestone;
}

function objectionOf(page: PageModel | undefined): Dialog | undefined {
  return page?.dialog?.type === "beforeunload" ? page.dialog : undefined;
}

export function requireDestination(url: string): void {
  const refusal = decideDestination(url);
  if (refusal) throw new CodedError("invalid_input", `url: ${refusal.message}`);
}

export async function openBlankTab({ driver, ownership }: Services, client: Client): Promise<number> {
  const tabId = await driver.openTab();
  ownership.give(client, tabId);
  return tabId;
}

/** Waits out any navigation under way, for at most `ms`. A dialog ends the wait. */
export async function settle(
  services: Services,
  call: Call,
  tabId: number,
  milestone: Milestone,
  ms: number = TIMING.loadMs,
) {
  const { changes, debuggers, driver } = services;
  const bounds = { ms, signal: call.signal };
  const started = Date.now();
  const tab = debuggers.of(tabId);
  const { connection } = tab;
  if (connection) {
    const { page } = connection;
    const known = () => connection.closed || connection.ready() || page.navigating();
    if (
      !(await until(tab.changes, known, { ...bounds, ms: ANSWER_MS })) &&
      driver.tabs.get(tabId)?.status !== "loading"
    )
      return;
    await until(
      tab.changes,
      () => connection.closed || page.dialog || (connection.ready() && reached(page, milestone)),
      bounds,
    );
    if (!connection.closed) return;
  }
  await driver.refreshTab?.(tabId);
  await until(changes, () => driver.tabs.get(tabId)?.status !== "loading", {
    ...bounds,
    ms: ms - (Date.now() - started),
  });
}

/** Gives what went wrong, if anything is known to have. */
async function navigate(
  { access }: Services,
  call: Call,
  tabId: number,
  connection: Connection,
  url: string,
): Promise<string | undefined> {
  const { changes } = call.enter(tabId);
  const { page } = connection;
  const bounds = { ms: TIMING.loadMs, signal: call.signal };
  const reply = connection.send<Protocol.Page.NavigateResponse>("Page.navigate", { url });
  let answered = false;
  void reply.catch(ignore).then(() => {
    answered = true;
    changes.emit();
  });
  const first = await until(changes, () => answered || objectionOf(page), bounds);
  if (!first) return "it gave no answer in 15 s, and is still being waited for";
  if (first !== true) throw call.refuse(dialogRefusal(access.rights, first));
  const lost = (error: unknown) => (hasCode(error, "debugger_unavailable") ? undefined : Promise.reject(error));
  return (await reply.catch(lost))?.errorText;
}

/** Loads `url` for at most 15 s, and tells whether the tab got there. If not, the reason is a warning of the call. */
export async function load(
  services: Services,
  call: Call,
  tabId: number,
  url: string,
  milestone: Milestone,
): Promise<boolean> {
  const { debuggers, driver, frames } = services;
  const started = Date.now();
  const before = frames.top(tabId);
  const connection = await call.tryAttach(tabId);
  const known = () => !connection || connection.closed || connection.ready();
  await until(call.enter(tabId).changes, known, { ms: ANSWER_MS, signal: call.signal });
  let problem: string | undefined;
  if (connection && !connection.closed) problem = await navigate(services, call, tabId, connection, url);
  else await driver.navigate(tabId, url);
  // A crash that was reported up to now was the last document's.
  debuggers.loadedAgain(tabId);
  await settle(services, call, tabId, milestone, TIMING.loadMs - (Date.now() - started));
  const unseen = !connection || connection.closed;
  if (unseen && before && frames.top(tabId) === before && driver.tabs.get(tabId)?.url !== new URL(url).href) {
    problem ??= "the tab is still on its last page";
  }
  if (problem) call.trace.warn("navigation_failed", `${originOf(url)} did not load: ${problem}.`);
  return !problem;
}

/** The frame script of the tab's present document, freshly read. The last document's may linger for a moment. */
export async function currentTopFrame(
  services: Services,
  tabId: number,
  signal?: AbortSignal,
): Promise<Frame | undefined> {
  const { changes, debuggers, driver, frames } = services;
  const deadline = Date.now() + ANSWER_MS;
  const bounds = () => ({ ms: deadline - Date.now(), signal });
  const current = () => {
    const top = frames.top(tabId);
    const address = debuggers.connection(tabId)?.page.mainFrame()?.url;
    const origin = originOf(driver.tabs.get(tabId)?.url ?? "");
    return top && (address ? top.address === withoutFragment(address) : top.url.origin === origin) ? top : undefined;
  };
  for (;;) {
    await until(changes, () => current() || !driver.tabs.has(tabId) || debuggers.crashed(tabId), bounds());
    if (debuggers.crashed(tabId)) return undefined;
    const top = frames.top(tabId);
    if (!top || debuggers.connection(tabId)?.page.dialog) return top;
    await within(top.refresh().catch(ignore), bounds());
    if (!top.peer.closed || Date.now() >= deadline) return frames.top(tabId);
  }
}

/** Resolves once the tab is gone. A page that holds unsaved work keeps its tab, and its question is the refusal. */
export async function closeTab(services: Services, call: Call, tabId: number): Promise<void> {
  const { access, changes, driver } = services;
  const tab = call.enter(tabId);
  const connection = driver.tabs.get(tabId)?.asleep ? undefined : await call.tryAttach(tabId);
  const objection = () => objectionOf(connection?.page);
  const stopRelaying = tab.changes.on(() => changes.emit());
  call.closing.add(tabId);
  if (!objection()) driver.closeTab(tabId).catch(ignore);
  await until(changes, () => !driver.tabs.has(tabId) || objection(), {
    ms: TIMING.loadMs,
    signal: call.signal,
  }).finally(stopRelaying);
  if (!driver.tabs.has(tabId)) return;
  const dialog = objection();
  if (dialog) throw call.refuse(dialogRefusal(access.rights, dialog));
  throw new CodedError(
    "outcome_unknown",
    `Tab ${tabId} has not closed yet; it may be asking the user. Check with list_tabs.`,
  );
}
