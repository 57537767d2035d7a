import { ignore } from "../../../shared/base/errors.ts";
import type { Controls } from "../../../shared/engine/serve/control-state.ts";
import { requestKey } from "../../../shared/engine/user/access.ts";
import type { Question } from "../../../shared/engine/user/questions.ts";
import { originLabel, revealed, siteLabel, toolLabel, wordsOf } from "../../ui/wording.ts";
import type { Actions } from "./actions.ts";

/** A question, for outside our own pages. */
export interface Notice {
  id: string;
  title: string;
  text: string;
  /** A notification has room for two. */
  buttons: Record<string, () => void>;
  /** For a click anywhere else on it. */
  open(): void;
  /** Where the page itself shows it too, and with which of its buttons. */
  banner?: { tabId: number; title: string; buttons: string[] };
}

function noticeOf(question: Question, { access, ownership, questions }: Controls, actions: Actions): Notice {
  const { id } = question;
  const client = revealed(question.client);
  const answer = (approved: boolean) => () => questions.answer(id, { approved });
  const open = () => actions.comeOver({ panel: true });
  if (question.kind === "site") {
    const { origin, allow } = question.request;
    const agree = () => {
      if (!access.rights.grants.include(origin)) actions.comeOver();
      actions.agree({ origin, ...allow }).catch(open);
    };
    return {
      id: requestKey(question.request),
      title: `Allow ${siteLabel(origin)}?`,
      text: `${client} wants to work there with your logins${allow ? `, through the tools of ${allow.namespace}` : ""}.`,
      buttons: { Allow: agree, Deny: () => access.dismiss({ origin, ...allow }) },
      open,
    };
  }
  if (question.kind === "approval") {
    const what = toolLabel(question.tool) ? "a script" : revealed(question.tool);
    const text = `${client} wants to run ${what} on ${question.site}.`;
    // A yes is given only beside the arguments.
    return { id, title: "Allow this action?", text, buttons: { Review: open, Deny: answer(false) }, open };
  }
  if (question.kind === "handover") {
    const { tabId, site, message } = question;
    const tab = ownership.tabs.get(tabId);
    const said = message === "" ? `${client} handed you this tab.` : `${client} says: ${revealed(message)}`;
    // A page that is not granted gets no banner, so the panel holds the instruction.
    const goThere = () => actions.comeOver({ tabId, panel: !access.granted(tab?.address ?? "") });
    return {
      id,
      title: question.recording ? `Show the task on ${originLabel(site)}` : `Your turn on ${originLabel(site)}`,
      text: question.recording ? `${said}\nIt gets your steps and what you type, passwords aside.` : said,
      buttons: { "Go to tab": goThere, Done: answer(true) },
      open: goThere,
      banner: tab?.turn.holders.length === 0 ? { tabId, title: "Your turn", buttons: ["Done"] } : undefined,
    };
  }
  const { title, text, quote, yes, no } = wordsOf(question);
  const notice = { id, title, text: quote ? `${text}\n${quote}` : text, open };
  // A notification may cut a long path short.
  if (question.kind === "file") return { ...notice, buttons: { Review: open, [no]: answer(false) } };
  const buttons = { [yes]: answer(true), [no]: answer(false) };
  const { tabId } = question;
  if (question.kind === "runaway")
    return {
      ...notice,
      buttons,
      open: () => actions.comeOver({ tabId }),
      banner: { tabId, title, buttons: [no, yes] },
    };
  if (question.kind === "tab") {
    buttons[yes] = () => {
      if (!access.rights.grants.include(question.origin)) actions.comeOver();
      actions.agree({ origin: question.origin, lend: tabId, question: id }).catch(ignore);
    };
  }
  return { ...notice, buttons };
}

export function noticesOf(controls: Controls, actions: Actions): Notice[] {
  return controls.questions.all().map((question) => noticeOf(question, controls, actions));
}
