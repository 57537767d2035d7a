import { isRecord } from "../../base/text.ts";
import { optionsArg, secondsArg, textArg } from "./arguments.ts";
import type { HelperContext } from "./context.ts";
import { Deadline } from "./waiting.ts";

export function httpGet(
  context: HelperContext,
  url: unknown,
  headers?: unknown,
  timeoutSec?: unknown,
): Promise<string> {
  const given = headers ?? {};
  if (!isRecord(given)) throw new TypeError("headers must be an object.");
  return context.ask("httpGet", {
    url: textArg(url, "url"),
    headers: Object.fromEntries(Object.entries(given).map(([name, value]) => [name, textArg(value, "Each header")])),
    timeoutMs: context.waitBudget(secondsArg(timeoutSec, "timeoutSec", 20)),
  });
}

export async function waitForDownload(context: HelperContext, options?: unknown) {
  const deadline = new Deadline(context, secondsArg(optionsArg(options, ["timeoutSec"]).timeoutSec, "timeoutSec", 30));
  const download = await context.ask("waitForDownload", { timeoutMs: deadline.leftMs });
  if (!download) throw deadline.timedOut("a download", "none finished");
  return download;
}
