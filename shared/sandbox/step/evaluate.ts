import type { Protocol } from "devtools-protocol";
import { type HelperContext, type Route, send } from "./context.ts";

export type RemoteObject = Protocol.Runtime.RemoteObject;

export interface EvaluateOptions extends Route {
  /** Return a handle to an object, not its value. */
  handle?: boolean;
  contextId?: number;
}

/** The page's own script threw. */
export class PageError extends Error {}

function resultOf({ result, exceptionDetails }: Protocol.Runtime.EvaluateResponse): RemoteObject {
  if (!exceptionDetails) return result;
  const { exception, text } = exceptionDetails;
  throw new PageError(exception?.description ?? (exception && "value" in exception ? String(exception.value) : text));
}

export async function evaluate(
  context: HelperContext,
  expression: string,
  { handle, contextId, ...route }: EvaluateOptions = {},
): Promise<RemoteObject> {
  const params = { expression, contextId, awaitPromise: true, returnByValue: !handle };
  return resultOf(await send(context, "Runtime.evaluate", params, route));
}

/** Whether the error only says that the document went away under a command. */
export function lostDocument(error: unknown): boolean {
  const gone = /navigated or closed|context was destroyed|Cannot find (default execution )?context|uniqueContextId/;
  return error instanceof Error && !(error instanceof PageError) && gone.test(error.message);
}
