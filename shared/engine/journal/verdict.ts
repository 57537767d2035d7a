// Whether a replayed step has had the effects that it had when it was shown.
import { tellsOfTrouble } from "../../base/words.ts";
import type { Expectation, SentRequest } from "../../protocol/journal.ts";
import type { Signs } from "../../protocol/page/elements.ts";
import { decoded } from "../../saving/addresses.ts";
import { addressPattern, fitsAddress, fitsMessage, folded, leadsToSignIn } from "../../saving/patterns.ts";
import { isOwnWrite } from "../../saving/steps.ts";
import { parseWebUrl } from "../../tools/patterns.ts";

export const listOf = (value: Expectation["writes"]) => (value === true ? [] : [value ?? []].flat());

/** `line` is such as `POST /issues/:id 303`. Its status is not compared here. */
export function fitsLine(line: string, { method, url }: SentRequest, home: string, loosely = false): boolean {
  const [, wanted, pattern = "*"] = /^(\S+)(?: (.+?))?(?: \d{3})?$/s.exec(line) ?? [];
  // A long path may hold a name that follows from an input in a way that the writer could not know.
  return method === wanted && fitsAddress(pattern, url, home, loosely && pattern.split("/").length > 3 ? 1 : 0);
}

export const nameOf = ({ method, url }: SentRequest) => `${method} ${parseWebUrl(url)?.pathname ?? url}`;

export function refusalIn(
  requests: SentRequest[],
  { writes, loads, ignores }: Expectation,
  home: string,
  types: boolean,
): string | undefined {
  const isListed = (lines: Expectation["loads"], sent: SentRequest) =>
    listOf(lines).some((line) => fitsLine(line, sent, home));
  const matters = (sent: SentRequest) =>
    sent.navigates || isOwnWrite(sent, types) || [listOf(writes), loads].some((lines) => isListed(lines, sent));
  const sent = requests.find((each) => each.refused && matters(each) && !isListed(ignores, each));
  return sent && `${nameOf(sent)} ${sent.refused}`;
}

/** A form that comes back with 200 where it once redirected has not been accepted. */
export function statusProblem(line: string, sent: SentRequest): string | undefined {
  const shown = / (\d{3})$/.exec(line)?.[1];
  if (!shown || !sent.status || shown[0] === String(sent.status)[0]) return undefined;
  return `${nameOf(sent)} was answered with status ${sent.status}, not ${shown} as when it was shown`;
}

/** A site may put an address in its own form, or send it on to the same thing elsewhere. */
function isSameThing(asked: string, reached: string): boolean {
  const [from, to] = [parseWebUrl(asked), parseWebUrl(reached)];
  if (!from || from.origin !== to?.origin || leadsToSignIn(asked, reached)) return false;
  const last = from.pathname.split("/").findLast(Boolean) ?? "";
  return folded(decoded(to.pathname)).includes(folded(decoded(last)));
}

/** As in `/orders/failed` or `/settings?error=1`. */
function troubleIn(address: string): string | undefined {
  const url = parseWebUrl(address);
  const keys = [...(url?.searchParams ?? [])].flatMap(([key, value]) =>
    ["", "0", "false"].includes(value) ? [] : key,
  );
  return [url?.pathname.split("/").at(-1), ...keys].find((part) =>
    /^(err(ors?)?|fail(ed|ure)|denied)$/.test(part ?? ""),
  );
}

export interface Journey {
  /** The address that it was given, or else the one at which it began. */
  home: string;
  byAddress: boolean;
  /** Where its last request for a page ended, if it made one. */
  loaded: string | undefined;
  moved: boolean;
  now: string;
}

export function placeProblem({ goesTo, writes }: Expectation, { home, byAddress, loaded, moved, now }: Journey) {
  const here = addressPattern(now, home);
  const trouble = moved && writes && troubleIn(now);
  if (trouble && trouble !== troubleIn(home) && !goesTo?.includes(trouble))
    return `it led to ${here}, whose address says "${trouble}"`;
  if (goesTo !== undefined) {
    if (!moved && !byAddress) return `it stayed on ${here}, and did not go to ${goesTo}`;
    const asAsked = byAddress && addressPattern(home, home) === here;
    return fitsAddress(goesTo, now, home) || asAsked ? undefined : `it led to ${here}, not to ${goesTo}`;
  }
  if (leadsToSignIn(home, now)) return `it led to a sign-in page, ${here}`;
  if (loaded === undefined) return undefined;
  const stayed = byAddress ? isSameThing(home, loaded) : here === addressPattern(home, home);
  return stayed ? undefined : `it led to ${here}, which it did not when it was shown`;
}

export interface Scene {
  before: Signs | undefined;
  now: Signs;
  moved: boolean;
  wrote: boolean;
  types: boolean;
}

export function signsProblem({ says, asksPassword }: Expectation, { before, now, moved, wrote, types }: Scene) {
  if (now.asksPassword && !asksPassword && (moved || before?.asksPassword === false)) {
    return "the page asks for a password, so the user has to sign in again";
  }
  // A half-filled form may object to what a later step mends, and a page that was only gone to may say anything.
  if (!wrote && (moved || types)) return undefined;
  const known = listOf(says);
  const isKnown = ({ text }: { text: string }) => known.some((pattern) => fitsMessage(pattern, text));
  const news = now.messages.filter(({ text }) => !before?.messages.some((old) => old.text === text));
  const complaint = news.find((message) => message.complaint && !isKnown(message));
  return complaint && `the page says: ${complaint.text}`;
}

/** What may yet put itself right: a status line other than the one that was shown, or a form that has not gone. */
export function unfinishedIn({ says, closes }: Expectation, { before, now, wrote }: Scene): string | undefined {
  if (!wrote) return undefined;
  const known = listOf(says);
  const isKnown = ({ text }: { text: string }) => known.some((pattern) => fitsMessage(pattern, text));
  const news = now.messages.some(isKnown)
    ? []
    : now.messages.filter(({ text }) => !before?.messages.some((old) => old.text === text));
  const notice = news.find(({ text }) => known.length > 0 || tellsOfTrouble(text));
  if (notice) return `the page says: ${notice.text}`;
  return closes !== undefined && now.fields.includes(closes)
    ? `the form is still there, with its field ${closes}`
    : undefined;
}
