import type { Protocol } from "devtools-protocol";
import { CodedError, hasCode, ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { until } from "../../base/waiting.ts";
import { decideDestination, originOf } from "../../policy/sites.ts";
import { type Connection, WarningPage } from "../debugger/connection.ts";
import type { Dialog, PageModel } from "../debugger/page-model.ts";
import { dialogRefusal } from "../tab/dialogs.ts";
import type { Tab } from "../tab/tab.ts";
import type { Call } from "./call.ts";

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

export function warnNotLoaded(call: Call, url: string, problem: string): void {
  call.trace.warn("navigation_failed", `${originOf(url)} did not load: ${problem}.`);
}

/** Waits out any navigation under way, for at most `ms`. A dialog ends the wait. */
export async function awaitMilestone(call: Call, tab: Tab, milestone: Milestone, ms: number = TIMING.loadMs) {
  const deadline = call.clock.now() + ms;
  const left = () => call.bounds(deadline - call.clock.now());
  const { connection } = tab;
  if (connection) {
    const { page } = connection;
    const known = () => connection.closed || connection.ready() || page.navigating();
    if (!(await until(tab.changes, known, call.bounds(TIMING.answerMs))) && tab.info.status !== "loading") return;
    const over = () => connection.closed || page.dialog || (connection.ready() && reached(page, milestone));
    await until(tab.changes, over, left());
    if (!connection.closed) return;
  }
  await tab.driver.refreshTab?.(tab.id);
  await until(tab.changes, () => tab.closed || tab.info.status !== "loading", left());
}

/** Whether a navigation failed because Chrome would not run it from its warning, so that it never began. */
export async function stuckOnWarning(tab: Tab | undefined, error: unknown): Promise<boolean> {
  if (!tab || !(error instanceof WarningPage)) return false;
  await tab.driver.refreshTab?.(tab.id);
  return tab.info.status !== "loading" && tab.info.url === error.address;
}

/** For a tab that the debugger cannot enter, or cannot take elsewhere. Gives what went wrong, as far as can be seen. */
export async function navigateUnseen(call: Call, tab: Tab, url: string): Promise<string | undefined> {
  const before = tab.top;
  await tab.driver.navigate(tab.id, url);
  await awaitMilestone(call, tab, "complete");
  const connection = await tab.debugger.attach().catch(ignore);
  await until(tab.changes, () => !connection || connection.closed || connection.ready(), call.bounds(TIMING.answerMs));
  if (connection) call.trace.retract("debugger_unavailable");
  if (connection?.page.mainFrame()?.unreachableUrl)
    return "Chrome shows an error or a warning, as for a bad certificate";
  const stayed = before && tab.top === before && tab.info.url !== new URL(url).href;
  return stayed ? "the tab is still on its last page" : undefined;
}

/** Gives what went wrong, if anything is known to have. */
async function navigate(call: Call, tab: Tab, connection: Connection, url: string): Promise<string | undefined> {
  const reply = connection.send<Protocol.Page.NavigateResponse>("Page.navigate", { url });
  let answered = false;
  void reply.catch(ignore).then(() => {
    answered = true;
    tab.changes.emit();
  });
  const first = await until(tab.changes, () => answered || objectionOf(connection.page), call.bounds(TIMING.loadMs));
  if (!first) return "it gave no answer in 15 s, and is still being waited for";
  if (first !== true) throw call.refuse(dialogRefusal(call.rights(), first));
  try {
    return (await reply).errorText;
  } catch (error) {
    if (await stuckOnWarning(tab, error)) return navigateUnseen(call, tab, url);
    if (!hasCode(error, "debugger_unavailable")) throw error;
    return undefined;
  }
}

/** Loads `url` for at most 15 s, and tells whether the tab got there. If not, the reason is a warning of the call. */
export async function load(call: Call, tab: Tab, url: string, milestone: Milestone): Promise<boolean> {
  const deadline = call.clock.now() + TIMING.loadMs;
  const startedAt = Date.now();
  const connection = await call.tryAttach(tab);
  await until(tab.changes, () => !connection || connection.closed || connection.ready(), call.bounds(TIMING.answerMs));
  call.enter(tab);
  const seen = connection && !connection.closed;
  const problem = await (seen ? navigate(call, tab, connection, url) : navigateUnseen(call, tab, url));
  tab.connection?.wake.acted(startedAt);
  // A crash that was reported up to now was the last document's.
  tab.debugger.crashed = false;
  await awaitMilestone(call, tab, milestone, deadline - call.clock.now());
  if (problem) warnNotLoaded(call, url, problem);
  tab.addressed = { url, landed: tab.address };
  return !problem;
}

/** Resolves once the tab is gone. A page that holds unsaved work keeps its tab, and its question is the refusal. */
export async function closeTab(call: Call, tab: Tab): Promise<void> {
  call.enter(tab);
  if (tab.info.lent) {
    const message = `Tab ${tab.id} is the user's own, which they only lent. Leave it open.`;
    throw call.refuse({ code: "tab_not_allowed", message });
  }
  const connection = tab.info.asleep ? undefined : await call.tryAttach(tab);
  const objection = () => objectionOf(connection?.page);
  call.closing.add(tab);
  if (!objection()) tab.driver.closeTab(tab.id).catch(ignore);
  await until(tab.changes, () => tab.closed || objection(), call.bounds(TIMING.loadMs));
  if (tab.closed) return;
  const dialog = objection();
  if (dialog) throw call.refuse(dialogRefusal(call.rights(), dialog));
  const message = `Tab ${tab.id} has not closed yet; it may be asking the user. Check with list_tabs.`;
  throw new CodedError("outcome_unknown", message);
}
