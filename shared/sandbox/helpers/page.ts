import type { Helper } from "../step/helper.ts";
import { hasCode } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import type { PageState } from "../../protocol/runner.ts";
import { optional, optionsArg, textArg } from "../step/arguments.ts";
import { send } from "../step/context.ts";
import { Deadline, isSiteRefusal } from "../step/deadline.ts";
import { onDocument } from "./targets/element.ts";

/** Dialogs and screenshots belong to the tab, also while one of its frames is attached. */
export const tabSession = ({ frames, sessionId }: PageState) => frames[0]?.sessionId ?? sessionId;

function withoutReading({ dialog, tab, withheldOrigin }: PageState): object | null {
  if (withheldOrigin !== null) return { url: withheldOrigin, title: "", withheld: true, dialog };
  return dialog && { dialog, url: tab.url, title: tab.title };
}

export const pageHelpers: Helper[] = [
  {
    name: "pageInfo",
    parameters: "",
    types: ["", "$PageInfo"],
    description:
      "Gives `{url, title, viewport, scroll, page, ready_state, dialog}`. While a dialog is open it gives `{dialog, url, title}` at once. On a site that is not permitted, `url` is the origin and `withheld` is true.",
    effect: "reads",
    run(context): Promise<object> {
      const fromRecords = async () => withoutReading(await context.ask("pageState", {}));
      return new Deadline(context, TIMING.commandMs).persist(true, async () => {
        try {
          return (
            (await fromRecords()) ?? {
              ...(await onDocument<object>(context, undefined, "describePage")),
              dialog: null,
            }
          );
        } catch (error) {
          const changed = hasCode(error, "dialog_open") || isSiteRefusal(error) ? await fromRecords() : null;
          if (!changed) throw error;
          return changed;
        }
      });
    },
  },
  {
    name: "handleDialog",
    parameters: "{accept, promptText?}",
    types: ["answer: { accept: boolean; promptText?: string }", "$Dialog"],
    description:
      "Answers the open alert, confirm, prompt or leave-page dialog, and returns its `{type, message, url, defaultPrompt}`.",
    effect: "acts",
    oursOnly: true,
    async run(context, options: unknown): Promise<PageState["dialog"]> {
      const { accept, promptText } = optionsArg(options, ["accept", "promptText"]);
      if (typeof accept !== "boolean") throw new TypeError("accept must be true or false.");
      const answer = optional(promptText, textArg, "promptText");
      const state = await context.ask("pageState", {});
      const { dialog } = state;
      if (!dialog) throw new Error("No dialog is open. pageInfo().dialog tells when one is.");
      const params = { accept, promptText: answer ?? dialog.defaultPrompt };
      await send(context, "Page.handleJavaScriptDialog", params, { sessionId: tabSession(state) });
      return dialog;
    },
  },
];
