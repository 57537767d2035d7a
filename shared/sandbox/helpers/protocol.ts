import type { Helper } from "../step/helper.ts";
import type { TimedEvent } from "../../protocol/runner.ts";
import { isRecord } from "../../base/text.ts";
import { optional, optionsArg, secondsArg, textArg } from "../step/arguments.ts";
import { send } from "../step/context.ts";

export const protocolHelpers: Helper[] = [
  {
    name: "cdp",
    parameters: "method, params?, sessionId?",
    types: ["method: string, params?: object, sessionId?: string | null", "$Data"],
    description:
      "Sends one allowed DevTools Protocol command to the attached tab, to a session, or with `null` to the browser. It has 30 s.",
    effect: "runs",
    run(context, method: unknown, params?: unknown, sessionId?: unknown): Promise<unknown> {
      const given = params ?? {};
      if (!isRecord(given)) throw new TypeError("params must be an object.");
      return send(context, textArg(method, "method"), given, {
        sessionId: sessionId === null ? null : optional(sessionId, textArg, "sessionId"),
      });
    },
  },
  {
    name: "waitForEvent",
    parameters: "method, {sessionId?, timeoutSec = 30, predicate?}",
    types: [
      "method: string, options?: { sessionId?: string; timeoutSec?: number; predicate?: (event: $DebuggerEvent) => unknown }",
      "$DebuggerEvent | null",
    ],
    description:
      "The next debugger event of that name for which `predicate(event)` holds, or `null`. It listens from the moment of the call, so call it before the action and await it after.",
    effect: "waits",
    run(context, method: unknown, options?: unknown): Promise<TimedEvent | null> {
      const wanted = textArg(method, "method");
      const {
        sessionId,
        timeoutSec,
        predicate = () => true,
      } = optionsArg(options, ["sessionId", "timeoutSec", "predicate"]);
      if (typeof predicate !== "function") throw new TypeError("predicate must be a function.");
      const session = optional(sessionId, textArg, "sessionId");
      const inSession = (event: TimedEvent, attached: boolean) =>
        sessionId === null || (session === undefined ? attached : event.sessionId === session);
      return context.events.next(
        (event, attached) => event.method === wanted && inSession(event, attached) && predicate(event),
        context.clock,
        context.waitBudget(secondsArg(timeoutSec, "timeoutSec", 30)),
      );
    },
  },
  {
    name: "drainEvents",
    parameters: "",
    types: ["", "$DebuggerEvent[]"],
    description:
      "Returns and forgets the last 500 debugger events, each `{method, params, sessionId, time}`. Page, DOM, Runtime and Network events come without being enabled. An action's events can arrive just after it returns: use `waitForEvent` for those.",
    effect: "none",
    async run(context): Promise<TimedEvent[]> {
      // Events that are on their way arrive before the answer.
      await context.ask("attachedTab", {});
      return context.events.drain();
    },
  },
];
