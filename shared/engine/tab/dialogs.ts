import type { PageState } from "../../protocol/runner.ts";
import { cutChars } from "../../base/text.ts";
import { originOf, permits, type Refusal, type Rights } from "../../policy/sites.ts";
import type { Dialog } from "../debugger/page-model.ts";

const ADVICE = "Answer it with handleDialog({accept}) in browser_repl, or ask the user.";

/** What a warning about a dialog says once that has closed. */
export const asAnswered = (message: string) => message.replace(ADVICE, "It has since been answered.");

export function viewDialog(rights: Rights, dialog: Dialog): NonNullable<PageState["dialog"]> {
  const { type, message, url, defaultPrompt = "" } = dialog;
  if (permits(rights, dialog.site)) return { type, message, url, defaultPrompt };
  return { type, message: "", url: originOf(url), defaultPrompt: "" };
}

export function dialogRefusal(rights: Rights, dialog: Dialog): Refusal {
  const { type, message } = viewDialog(rights, dialog);
  const what =
    type === "beforeunload"
      ? "The page asks whether to leave: it may hold unsaved work"
      : `The page has opened a dialog (${type})${message && `: ${JSON.stringify(cutChars(message, 1000))}`}`;
  return { code: "dialog_open", message: `${what}. ${ADVICE}` };
}
