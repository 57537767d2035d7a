import { textArg } from "../step/arguments.ts";
import { send } from "../step/context.ts";
import type { Helper } from "../step/helper.ts";

export const navigationHelpers: Helper[] = [
  {
    name: "gotoUrl",
    parameters: "url",
    types: ["url: string", "{ frameId: string; loaderId?: string; errorText?: string }"],
    description:
      "Starts a navigation and returns Chrome's reply. Follow it with `waitForLoad` or `waitForElement`. A network failure does not throw: read `errorText`.",
    effect: "navigates",
    run(context, url: unknown): Promise<unknown> {
      return send(context, "Page.navigate", { url: textArg(url, "url") });
    },
  },
];
