// What a replay should expect of a step, from the effects that it had.
import type { Expectation, JournalStep, SentRequest } from "../protocol/journal.ts";
import { addressPattern, messagePattern } from "./patterns.ts";
import { isByAddress, isOwnWrite, isTyping, isWrite, wrote } from "./steps.ts";

const MOST_LISTED = 3;

export interface Circumstances {
  /** The inputs' values. */
  varying: string[];
  /** An input chooses its target. */
  targetVaries: boolean;
  /** The page's content is read before another target is waited for. */
  beforeRead: boolean;
  beforeDialog: boolean;
  beforeWrite: boolean;
  /** The names of the fields that have been filled so far. */
  filled: string[];
  /** The step before it left a password field showing. */
  afterPassword: boolean;
  /** Requests that pages send by themselves. */
  routine: Set<string>;
}

export const homeOf = (step: JournalStep) => (isByAddress(step) ? String(step.args[0]) : step.url);

function listed(texts: string[], most = MOST_LISTED): string | string[] | undefined {
  const unique = [...new Set(texts)].slice(0, most);
  return unique.length > 1 ? unique : unique[0];
}

const lineOf = ({ method, url }: SentRequest, home: string, varying: string[]) =>
  method === "WS" ? method : `${method} ${addressPattern(url, home, varying)}`;

/** The writes that a page made as it loaded. A later step cannot be held to them. */
export function routineOf(steps: JournalStep[]): Set<string> {
  const unasked = steps.flatMap((step) => step.effects.requests.filter((sent) => sent.afterLanding));
  return new Set(unasked.filter(isWrite).map((sent) => lineOf(sent, "", [])));
}

function destinationOf(step: JournalStep, { varying, targetVaries }: Circumstances): string | undefined {
  const { url, requests } = step.effects;
  if (url === undefined) return undefined;
  const home = homeOf(step);
  const pattern = addressPattern(url, home, varying);
  const samePath = pattern === addressPattern(home, home, varying);
  if (isByAddress(step)) return samePath ? undefined : pattern;
  // A page that only notes its state in the query or the fragment need not do so for every input.
  if (samePath && !requests.some(({ navigates }) => navigates)) return undefined;
  // Another link leads to another place.
  return targetVaries && !wrote(step) && !/\*|:id/.test(pattern) ? "*" : pattern;
}

/** The writes that the step must send again. Drafts and previews come and go with the pace of the typing. */
function ownWrites(step: JournalStep, { routine, beforeWrite }: Circumstances): SentRequest[] {
  const writes = step.effects.requests.filter((sent) => isWrite(sent) && !sent.refused && !sent.afterLanding);
  const isNeeded = (sent: SentRequest) =>
    !sent.overtaken && !routine.has(lineOf(sent, "", [])) && !(beforeWrite && isTyping(step));
  return writes.filter((sent) => sent.navigates || isNeeded(sent));
}

export function expectationOf(step: JournalStep, circumstances: Circumstances): Expectation {
  const { requests, says = [], closed = [], opened, asksPassword } = step.effects;
  const { varying, beforeRead, beforeDialog, afterPassword, filled } = circumstances;
  const navigated = step.effects.url !== undefined;
  // A page that was only gone to may say anything.
  const heeded = says.filter(({ complaint }) => wrote(step) || (complaint && !navigated));
  const line = (sent: SentRequest) => lineOf(sent, homeOf(step), varying);
  const good = requests.filter(({ refused }) => !refused);
  const own = ownWrites(step, circumstances);
  // A form that is refused tells so by not redirecting.
  const redirected = own.some(({ status = 0 }) => status >= 300);
  const fetched = good.filter((sent) => !isWrite(sent) && !sent.navigates && sent.status);
  return {
    writes: listed(own.map((sent) => `${line(sent)} ${sent.status ?? ""}`.trim())) ?? (wrote(step) || undefined),
    goesTo: destinationOf(step, circumstances),
    loads: beforeRead ? listed(fetched.map(line)) : undefined,
    says: listed(
      heeded.map(({ text }) => messagePattern(text, varying)),
      Number.POSITIVE_INFINITY,
    ),
    ignores: listed(
      requests.filter((sent) => sent.refused && (sent.navigates || isOwnWrite(sent, isTyping(step)))).map(line),
      Number.POSITIVE_INFINITY,
    ),
    closes: own.length > 0 && !redirected ? closed.find((name) => name && filled.includes(name)) : undefined,
    opens: beforeDialog ? "dialog" : opened === undefined ? undefined : "tab",
    asksPassword: (asksPassword && (navigated || !afterPassword)) || undefined,
  };
}
