import type { Protocol } from "devtools-protocol";
import * as z from "zod";
import { ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { cutChars } from "../../base/text.ts";
import { until } from "../../base/waiting.ts";
import watchCode from "../../page/gate/watch-action.ts?bundle";
import { viewRequest } from "../../policy/requests.ts";
import { originOf, UNKNOWN_SITE } from "../../policy/sites.ts";
import type { TimerSeen } from "../../protocol/page/stand-ins.ts";
import type { Call } from "../call/call.ts";
import type { Connection } from "../debugger/connection.ts";
import type { SentRequest } from "../debugger/request-ledger.ts";
import type { Caller } from "../gate/caller.ts";
import { judgeSite } from "../gate/gate.ts";
import type { Tab } from "../tab/tab.ts";

/** How long a document that is still streaming in is waited for. */
const PARSING_MS = 5000;
/** Left of the call's time, for the read that follows. */
const READ_MARGIN_MS = 1500;
const SHOWN_ADDRESS_CHARS = 100;

const timersSchema: z.ZodType<TimerSeen[]> = z.array(
  z.object({ setAgoMs: z.number().min(0), delayMs: z.number().max(1000), byInput: z.boolean() }),
);

/** Whether the caller may use the tab's page with nobody asked. */
export function mayUse(caller: Caller, call: Call, { page }: Connection): boolean {
  return caller.gate.clears(call, judgeSite(call, page.siteOf(page.mainFrame()?.id ?? "") ?? UNKNOWN_SITE));
}

/** Calls a function of page/gate/watch-action.ts in the top document, if that can be done at once. */
export async function askWatch(caller: Caller, call: Call, connection: Connection, use: string): Promise<unknown> {
  const { page } = connection;
  const uniqueContextId = page.defaultContext(page.mainFrame())?.description.uniqueId;
  if (!uniqueContextId || page.dialog || page.navigating() || !mayUse(caller, call, connection)) return undefined;
  const params = {
    expression: `${watchCode}.${use}`,
    uniqueContextId,
    awaitPromise: true,
    returnByValue: true,
    silent: true,
  };
  const reply = await connection.send<Protocol.Runtime.EvaluateResponse>("Runtime.evaluate", params).catch(ignore);
  return reply?.result.value;
}

function noteRequests(call: Call, tab: Tab, requests: SentRequest[]): void {
  for (const { method, url, facts, type, endedAt, failure, finalStatus = 0 } of requests) {
    if (viewRequest(call.rights(), facts) !== "full") continue;
    const what = `${method} ${cutChars(url.replace(`${originOf(tab.address)}/`, "/"), SHOWN_ADDRESS_CHARS)}`;
    if (finalStatus >= 400) call.trace.note("request_failed", `${what} answered ${finalStatus}.`);
    else if (failure && type !== "Document") call.trace.note("request_failed", `${what} failed: ${failure}.`);
    else if (endedAt === undefined && finalStatus === 0)
      call.trace.warn("still_loading", `${what} has not answered yet.`);
  }
}

export interface Settling {
  /** At most this long. */
  ms?: number;
  /** Only for a new document to be parsed, not for requests and timers. */
  documentOnly?: boolean;
}

/**
 * Waits, for a bounded time, for what the last actions in the attached tab set off: a navigation, requests, short timers.
 * It asks nobody and never fails; what it gives up on becomes a warning.
 */
export async function settle(caller: Caller, { ms = TIMING.loadMs, documentOnly }: Settling = {}): Promise<void> {
  const call = caller.running;
  const tab = caller.attachedTab;
  const connection = tab?.connection;
  // A request that the caller has paused waits for the caller.
  if (!connection || connection.wake.since === undefined || caller.intercepting.has(connection)) return;
  const { page, wake } = connection;
  const end = Math.min(call.clock.now() + ms, call.deadline - READ_MARGIN_MS);
  const left = () => end - call.clock.now();
  const over = () => connection.closed || page.dialog !== null;
  const waitFor = (condition: () => unknown, most = Number.POSITIVE_INFINITY) =>
    until(tab.changes, () => over() || condition(), call.bounds(Math.min(left(), most)));
  let timers: TimerSeen[] = [];
  let toldAt = Date.now();
  const busyMs = () => wake.consequences(timers, toldAt).busyUntil - Date.now();

  while (!over() && left() > 0) {
    await waitFor(
      () => !page.navigating() && connection.ready() && page.defaultContext(page.mainFrame()),
      page.navigating() ? undefined : TIMING.answerMs,
    );
    // The read will ask for the site, and the next one wait for the rest.
    if (!page.navigating() && !mayUse(caller, call, connection)) return;
    await waitFor(() => page.navigating() || page.readyState !== "loading", page.committedAt + PARSING_MS - Date.now());
    if (page.navigating()) continue;
    if (documentOnly || page.readyState === "loading") break;
    let told = false;
    const askedAt = Date.now();
    void askWatch(caller, call, connection, "timersSeen()").then((seen) => {
      [timers, toldAt, told] = [timersSchema.safeParse(seen).data ?? [], Date.now(), true];
      tab.changes.emit();
    });
    await waitFor(() => told || page.navigating(), TIMING.answerMs);
    // The page may have answered us before it read an answer of its own, and went on from that.
    const unread = wake.consequences(timers, toldAt).requests.some(({ endedAt = 0 }) => endedAt > askedAt);
    if (!page.navigating() && !unread && busyMs() <= 0 && page.committedAt <= toldAt) break;
    await waitFor(() => page.navigating() || busyMs() <= 0, busyMs());
  }
  if (over() || documentOnly || page.navigating()) return;
  noteRequests(call, tab, wake.consequences(timers, toldAt).requests);
  wake.clear();
}
