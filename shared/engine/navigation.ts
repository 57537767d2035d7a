import type { Protocol } from "devtools-protocol";
import { CodedError, hasCode, ignore } from "../api/errors.ts";
import { TIMING } from "../api/limits.ts";
import { decideDestination, originOf } from "../policy/sites.ts";
import { withoutFragment } from "../tools/patterns.ts";
import type { Call } from "./calls/call.ts";
import type { Client } from "./client.ts";
import type { PageModel } from "./debugger/page-model.ts";
import { dialogRefusal } from "./dialogs.ts";
import type { Frame } from "./frames.ts";
import type { Services } from "./services.ts";
import { until, within } from "./waiting.ts";

/** How long a page that is not navigating gets to answer before it is taken for busy. */
export const ANSWER_MS = 1000;

export type Milestone = "committed" | "interactive" | "complete";

function reached(page: PageModel, milestone: Milestone): boolean {
  if (page.navigating()) return false;
  return milestone === "committed" || page.readyState === "complete" || page.readyState === milestone;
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

/** Loads `url`, and gives up waiting after 15 s. A network failure becomes a warning of the call. */
export async function load(
  services: Services,
  call: Call,
  tabId: number,
  url: string,
  milestone: Milestone,
): Promise<void> {
  const started = Date.now();
  const tab = call.enter(tabId);
  const connection = await call.tryAttach(tabId);
  if (connection) {
    const { page } = connection;
    await until(tab.changes, () => connection.ready() || connection.closed, { ms: ANSWER_MS, signal: call.signal });
    let answered = false as boolean;
    const reply = connection.send<Protocol.Page.NavigateResponse>("Page.navigate", { url }).finally(() => {
      answered = true;
      tab.changes.emit();
    });
    reply.catch(ignore);
    const objection = () => (page.dialog?.type === "beforeunload" ? page.dialog : undefined);
    await until(tab.changes, () => answered || objection(), { ms: TIMING.loadMs, signal: call.signal });
    const dialog = objection();
    if (dialog && !answered) throw call.refuse(dialogRefusal(services.access.rights, dialog));
    const lost = (error: unknown) => (hasCode(error, "debugger_unavailable") ? undefined : Promise.reject(error));
    const errorText = answered ? (await reply.catch(lost))?.errorText : undefined;
    if (errorText) call.trace.warn("navigation_failed", `${originOf(url)} did not load: ${errorText}.`);
  } else await services.driver.navigate(tabId, url);
  await settle(services, call, tabId, milestone, TIMING.loadMs - (Date.now() - started));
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
    const top = (await until(changes, current, bounds())) ?? frames.top(tabId);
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
  const objection = () => (connection?.page.dialog?.type === "beforeunload" ? connection.page.dialog : undefined);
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
