import { CodedError, ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { cutChars } from "../../base/text.ts";
import { originPattern } from "../../policy/grants.ts";
import { originOf } from "../../policy/sites.ts";
import type { Request } from "../../protocol/browser.ts";
import type { HandoverOutcome } from "../../protocol/shapes.ts";
import { parseWebUrl } from "../../tools/patterns.ts";
import type { Call } from "../call/call.ts";
import type { Client } from "../client.ts";
import type { Ownership } from "../tab/ownership.ts";
import type { Tab } from "../tab/tab.ts";
import type { Questions } from "../user/questions.ts";

const MESSAGE_CHARS = 1000;
const HELD = "is with the user, and cannot be read or driven until they press Done. Wait for show_tab to return.";

/** Gives what the user is to be told. */
export async function giveToUser(questions: Questions, call: Call, tab: Tab, request: Request<"showTab">) {
  const { message = "", wait_sec = 0 } = request;
  // The user is about to sign in there: no debugger state, no record of requests, and no listening REPL.
  call.leave(tab);
  tab.untouched = false;
  tab.handedOver.emit();
  tab.debugger.letGo();
  await tab.driver.showTab(tab.id);
  for (const other of questions.ofKind("handover"))
    if (other.tabId === tab.id) questions.answer(other.id, { approved: true });
  return {
    tabId: tab.id,
    site: originOf(tab.address),
    message: cutChars(message, MESSAGE_CHARS),
    waiting: wait_sec > 0,
  };
}

export function outcomeOf(answer: Awaited<ReturnType<Questions["ask"]>>): HandoverOutcome {
  return answer === "lapsed" ? "timeout" : answer === "moot" ? "closed" : "done";
}

/** Gives a tab to the user. While the call waits for their Done, no agent can reach into it. */
export async function handOver(
  questions: Questions,
  call: Call,
  tab: Tab,
  request: Request<"showTab">,
): Promise<HandoverOutcome> {
  const { message = "", wait_sec: waitSec = 0 } = request;
  const waiting = waitSec > 0;
  if (waiting) {
    tab.heldForUser = HELD;
    call.defer(() => (tab.heldForUser = undefined));
  }
  const shown = await giveToUser(questions, call, tab, request);
  const asking = { client: call.client?.name ?? "", moot: () => tab.closed };
  if (!waiting) {
    // A tab that could not come to the front has only this to point the user to it.
    const seen = () => tab.closed || (message === "" && tab.info.active);
    questions.ask({ kind: "handover", ...shown }, { ...asking, moot: seen }).catch(ignore);
    return "shown";
  }
  call.onProgress("Waiting for the user to press Done");
  const bounds = { ms: waitSec * 1000, signal: call.signal };
  return outcomeOf(await call.untimed(() => questions.ask({ kind: "handover", ...shown }, { ...asking, ...bounds })));
}

/** Asks the user for the tab that they are on. They may answer by lending another. */
export async function borrowFrontTab(
  questions: Questions,
  ownership: Ownership,
  call: Call,
  client: Client,
  message: string,
): Promise<Tab> {
  const { user } = ownership.tabs.driver;
  if (!user)
    throw new CodedError("unsupported", "This browser has no user at it. Use open_tab with the page's address.");
  const front = ownership.tabs.get((await user.frontTab()) ?? -1);
  const url = parseWebUrl(front?.info.url ?? "");
  if (!front || !url)
    throw new CodedError("page_required", "The user is not on a web page. Ask them to go to it, or for its address.");
  if (client.allTabs || ownership.isFor(client, front)) return front;
  const before = ownership.visibleTo(client);
  const lent = () => ownership.visibleTo(client).find((tab) => tab.info.lent && !before.includes(tab));
  const about = { tabId: front.id, title: front.info.title, origin: originPattern(url) };
  const asking = {
    client: client.name,
    ms: TIMING.questionMs,
    signal: call.signal,
    moot: () => lent() ?? front.closed,
  };
  call.onProgress("Waiting for the user to lend their tab");
  const answer = await call.untimed(() =>
    questions.ask({ kind: "tab", ...about, message: cutChars(message, MESSAGE_CHARS) }, asking),
  );
  const tab = typeof answer !== "string" && answer.approved ? front : lent();
  if (tab) return ownership.borrow(client, tab).then(() => tab);
  call.declined = answer === "lapsed" ? answer : "denied";
  const what = answer === "lapsed" ? "did not answer in 45 s" : "did not lend their tab";
  throw new CodedError("denied_by_user", `The user ${what}. Ask them before trying again, or for the page's address.`);
}
