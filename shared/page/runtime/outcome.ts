import { CodedError, messageOf } from "../../base/errors.ts";
import type { Outcome } from "../../protocol/page/elements.ts";

/** Nothing was done, and it is worth trying again once the page has changed. The message follows the element's name. */
export class NotYet extends Error {}

export async function outcomeOf(work: () => unknown, subject = () => "it"): Promise<Outcome> {
  try {
    return { value: await work() };
  } catch (error) {
    if (error instanceof NotYet) return { problem: `${subject()} ${error.message}` };
    return { error: messageOf(error), code: error instanceof CodedError ? error.code : undefined };
  }
}
