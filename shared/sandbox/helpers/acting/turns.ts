// What all actions share: one pointer and one keyboard, and a page that may change between finding and doing.
import type { CallClock } from "../../../base/call-clock.ts";
import { hasCode } from "../../../base/errors.ts";
import { optionsArg, secondsArg } from "../../step/arguments.ts";
import { sleep } from "../../step/clock.ts";
import type { HelperContext } from "../../step/context.ts";
import { Deadline, isSiteRefusal } from "../../step/deadline.ts";
import { lostDocument } from "../../step/evaluate.ts";
import { ElementNotReady } from "../targets/element.ts";

const RETRY_MS = 20;

/** The options of an action that has no others, in its record. */
export const WAITING = "{timeoutSec = 10}";
export const WAITING_TYPE = "options?: { timeoutSec?: number }";

export function deadlineOf(context: HelperContext, options: unknown): Deadline {
  return new Deadline(context, secondsArg(optionsArg(options, ["timeoutSec"]).timeoutSec, "timeoutSec", 10));
}

/** The last action of each call or cell, which has a clock of its own. */
const lastTurns = new WeakMap<CallClock, Promise<unknown>>();

/** Actions that were started together, as by `Promise.all`, would take the focus and the pointer from each other. */
export function inTurn<T>({ clock }: HelperContext, act: () => Promise<T>): Promise<T> {
  // At once if it is free: commands that are not awaited must keep their order.
  const turn = lastTurns.get(clock)?.then(act, act) ?? act();
  lastTurns.set(clock, turn);
  const end = () => lastTurns.get(clock) === turn && lastTurns.delete(clock);
  turn.then(end, end);
  return turn;
}

/** For a step before anything was done: an element that the page has replaced may be found again. */
export function notYetIfStale(error: unknown): never {
  throw hasCode(error, "stale_target") ? new ElementNotReady("the page kept replacing it") : error;
}

/** The page left, closed or opened a dialog, as an action may well make it do. */
export function movedOn(error: unknown): boolean {
  return hasCode(error, "stale_target", "dialog_open", "tab_not_found") || isSiteRefusal(error) || lostDocument(error);
}

/** Asks how an action went, which a page that has moved on can no longer say. */
export async function afterwards<T>(asking: Promise<T>, ifMovedOn: T): Promise<T> {
  try {
    return await asking;
  } catch (error) {
    if (movedOn(error)) return ifMovedOn;
    throw error;
  }
}

/** Tries again for as long as `attempt` throws `ElementNotReady`, which says that it did nothing. */
export async function retrying<T>(deadline: Deadline, wanted: string, attempt: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ElementNotReady)) throw error;
      if (deadline.leftMs === 0) throw deadline.timedOut(wanted, error.message);
      await sleep(RETRY_MS);
    }
  }
}
