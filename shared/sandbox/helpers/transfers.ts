import type { Helper } from "../step/helper.ts";
import { isRecord } from "../../base/text.ts";
import { optionsArg, secondsArg, textArg } from "../step/arguments.ts";
import { Deadline } from "../step/deadline.ts";

export const transferHelpers: Helper[] = [
  {
    name: "httpGet",
    parameters: "url, headers?, timeoutSec = 20",
    types: ["url: string, headers?: Record<string, string> | null, timeoutSec?: number", "string"],
    description:
      "Fetches an address from outside the page, without cookies, and returns the body as text. A status outside 200–299 throws.",
    effect: "none",
    run(context, url: unknown, headers?: unknown, timeoutSec?: unknown): Promise<string> {
      const given = headers ?? {};
      if (!isRecord(given)) throw new TypeError("headers must be an object.");
      return context.ask("httpGet", {
        url: textArg(url, "url"),
        headers: Object.fromEntries(
          Object.entries(given).map(([name, value]) => [name, textArg(value, "Each header")]),
        ),
        timeoutMs: context.waitBudget(secondsArg(timeoutSec, "timeoutSec", 20)),
      });
    },
  },
  {
    name: "waitForDownload",
    parameters: "{timeoutSec = 30}",
    types: ["options?: { timeoutSec?: number }", "{ path: string; url: string; bytes: number }"],
    description:
      "Gives `{path, url, bytes}` of the next finished download, copied to the scratch folder. Call it before or after the click. It throws if time runs out.",
    effect: "waits",
    oursOnly: true,
    async run(context, options?: unknown) {
      const deadline = new Deadline(
        context,
        secondsArg(optionsArg(options, ["timeoutSec"]).timeoutSec, "timeoutSec", 30),
      );
      const download = await context.ask("waitForDownload", { timeoutMs: deadline.leftMs });
      if (!download) throw deadline.timedOut("a download", "none finished");
      return download;
    },
  },
];
