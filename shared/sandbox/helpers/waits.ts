import stateCode from "../../page/runtime/state.ts?bundle";
import { sleep } from "../runner/timers.ts";
import { choiceArg, durationArg, optionsArg, secondsArg } from "./arguments.ts";
import type { HelperContext } from "./context.ts";
import { lostDocument } from "./evaluate.ts";
import { NodeGone, Target } from "./target.ts";
import { Deadline, isSiteRefusal, NoAnswer } from "./waiting.ts";

/** A timer fires at once past this. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Not cut short by the deadline: it has no result by which to say so, and the code would go on too early. */
export function waitMs(_context: HelperContext, ms?: unknown): Promise<void> {
  return sleep(Math.min(durationArg(ms, "ms", 1000), LONGEST_TIMER_MS));
}

export function waitForLoad(context: HelperContext, timeoutSec?: unknown): Promise<boolean> {
  return context.ask("waitForLoad", { timeoutMs: context.waitBudget(secondsArg(timeoutSec, "timeoutSec", 15)) });
}

export function waitForNetworkIdle(context: HelperContext, idleSec?: unknown, timeoutSec?: unknown): Promise<boolean> {
  return context.ask("waitForNetworkIdle", {
    idleMs: secondsArg(idleSec, "idleSec", 0.5),
    timeoutMs: context.waitBudget(secondsArg(timeoutSec, "timeoutSec", 30)),
  });
}

export async function waitForElement(context: HelperContext, what: unknown, options?: unknown): Promise<boolean> {
  const target = new Target(context, what);
  const given = optionsArg(options, ["state", "timeoutSec"]);
  const state = choiceArg(given.state, "state", ["visible", "attached", "detached", "hidden"]);
  const deadline = new Deadline(context, secondsArg(given.timeoutSec, "timeoutSec", 10));
  try {
    return (await target.wait(deadline, [stateCode, "waitForState", state])).value === true;
  } catch (error) {
    if (error instanceof NodeGone || lostDocument(error)) return state === "detached" || state === "hidden";
    // The tab stayed on a site that is not permitted. The call's warnings say so.
    if (error instanceof NoAnswer || (target.isSelector && isSiteRefusal(error))) return false;
    throw error;
  }
}
