import { ignore } from "../../base/errors.ts";
import type { TimedEvent } from "../../protocol/runner.ts";
import { isRecord } from "../../base/text.ts";
import { optional, optionsArg, secondsArg, textArg } from "./arguments.ts";
import { type HelperContext, send } from "./context.ts";

export function cdp(context: HelperContext, method: unknown, params?: unknown, sessionId?: unknown): Promise<unknown> {
  const given = params ?? {};
  if (!isRecord(given)) throw new TypeError("params must be an object.");
  return send(context, textArg(method, "method"), given, {
    sessionId: sessionId === null ? null : optional(sessionId, textArg, "sessionId"),
  });
}

export async function drainEvents(context: HelperContext): Promise<TimedEvent[]> {
  await context.ask("listen", {});
  return context.events.drain();
}

export function waitForEvent(context: HelperContext, method: unknown, options?: unknown): Promise<TimedEvent | null> {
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
  context.ask("listen", {}).catch(ignore);
  return context.events.next(
    (event, attached) => event.method === wanted && inSession(event, attached) && predicate(event),
    context.waitBudget(secondsArg(timeoutSec, "timeoutSec", 30)),
  );
}
