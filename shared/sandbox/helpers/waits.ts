import type { Helper } from "../step/helper.ts";
import { durationArg, secondsArg } from "../step/arguments.ts";
import { sleep } from "../step/clock.ts";

/** A timer fires at once past this. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const waitHelpers: Helper[] = [
  {
    name: "waitForLoad",
    parameters: "timeoutSec = 15",
    types: ["timeoutSec?: number", "boolean"],
    description: "True once the document has loaded, false if time runs out.",
    effect: "waits",
    run(context, timeoutSec?: unknown): Promise<boolean> {
      return context.ask("waitForLoad", { timeoutMs: context.waitBudget(secondsArg(timeoutSec, "timeoutSec", 15)) });
    },
  },
  {
    name: "waitForNetworkIdle",
    parameters: "idleSec = 0.5, timeoutSec = 30",
    types: ["idleSec?: number, timeoutSec?: number", "boolean"],
    description: "True once no request has been open for `idleSec`, false if time runs out.",
    effect: "waits",
    run(context, idleSec?: unknown, timeoutSec?: unknown): Promise<boolean> {
      return context.ask("waitForNetworkIdle", {
        idleMs: secondsArg(idleSec, "idleSec", 0.5),
        timeoutMs: context.waitBudget(secondsArg(timeoutSec, "timeoutSec", 30)),
      });
    },
  },
  {
    name: "waitMs",
    parameters: "ms = 1000",
    types: ["ms?: number", "void"],
    description: "Sleeps. Prefer a wait that names its condition.",
    effect: "waits",
    /** Not cut short by the deadline: it has no result by which to say so, and the code would go on too early. */
    run(_context, ms?: unknown): Promise<void> {
      return sleep(Math.min(durationArg(ms, "ms", 1000), LONGEST_TIMER_MS));
    },
  },
];
