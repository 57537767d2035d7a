import type { Protocol } from "devtools-protocol";
import { optionsArg, secondsArg, textArg } from "../step/arguments.ts";
import { send } from "../step/context.ts";
import { Deadline } from "../step/deadline.ts";
import type { Helper } from "../step/helper.ts";

const ARRIVALS = ["Page.frameNavigated", "Page.navigatedWithinDocument"];
/** For an address that changes with no event that we may hear, as on a site that is not permitted. */
const BACKSTOP_MS = 250;

function decoded(url: string): string {
  try {
    return decodeURIComponent(url);
  } catch {
    return url;
  }
}

const receipts = new WeakSet<object>();

/** Whether it is what `gotoUrl` gave for a navigation that began well: ids, which tell a reader nothing. */
export const isReceipt = (value: unknown) => receipts.has(Object(value));

export const navigationHelpers: Helper[] = [
  {
    name: "gotoUrl",
    parameters: "url",
    types: ["url: string", "{ frameId: string; loaderId?: string; errorText?: string }"],
    description:
      "Starts a navigation and returns Chrome's reply. Follow it with `waitForLoad` or `waitForElement`. A network failure does not throw: read `errorText`.",
    effect: "navigates",
    async run(context, url: unknown): Promise<unknown> {
      const reply = await send<Protocol.Page.NavigateResponse>(context, "Page.navigate", { url: textArg(url, "url") });
      if (!reply.errorText) receipts.add(reply);
      return reply;
    },
  },
  {
    name: "goBack",
    parameters: "",
    types: ["", "void"],
    description: "Starts going back one page in the tab's history. It throws if there is none.",
    effect: "navigates",
    oursOnly: true,
    async run(context): Promise<void> {
      const route = { sessionId: (await context.ask("historyPlace", {})).sessionId };
      const history = await send<Protocol.Page.GetNavigationHistoryResponse>(
        context,
        "Page.getNavigationHistory",
        {},
        route,
      );
      const entry = history.entries[history.currentIndex - 1];
      // Every tab that we open begins with a blank page.
      if (!entry || (history.currentIndex === 1 && entry.url === "about:blank")) {
        throw new Error("This tab has no earlier page. Use gotoUrl.");
      }
      await send(context, "Page.navigateToHistoryEntry", { entryId: entry.id }, route);
    },
  },
  {
    name: "reload",
    parameters: "",
    types: ["", "void"],
    description: "Starts loading the page again. It throws rather than send a form a second time.",
    effect: "navigates",
    oursOnly: true,
    async run(context): Promise<void> {
      const { sessionId, posted } = await context.ask("historyPlace", {});
      if (posted) {
        throw new Error(
          'This page is the answer to a form, which a reload would send again. Use gotoUrl, or cdp("Page.reload") if you mean that.',
        );
      }
      await send(context, "Page.reload", {}, { sessionId });
    },
  },
  {
    name: "waitForUrl",
    parameters: "partOrRegExp, {timeoutSec = 10}",
    types: ["partOrRegExp: string | RegExp, options?: { timeoutSec?: number }", "boolean"],
    description:
      "True once the tab's address holds the text, as it is or decoded, or matches the RegExp; false if time runs out. Of a site that is not permitted only the origin is known.",
    effect: "waits",
    oursOnly: true,
    async run(context, wanted: unknown, options?: unknown): Promise<boolean> {
      if (typeof wanted !== "string" && !(wanted instanceof RegExp)) {
        throw new TypeError("waitForUrl takes a part of the address, or a RegExp.");
      }
      const fits = (url: string) => (typeof wanted === "string" ? url.includes(wanted) : url.search(wanted) >= 0);
      const { timeoutSec } = optionsArg(options, ["timeoutSec"]);
      const deadline = new Deadline(context, secondsArg(timeoutSec, "timeoutSec", 10));
      for (;;) {
        const isArrival = ({ method }: { method: string }) => ARRIVALS.includes(method);
        const arrival = context.events.next(isArrival, context.clock, Math.min(BACKSTOP_MS, deadline.leftMs));
        const { frames, tab } = await context.ask("pageState", {});
        const url = frames[0]?.url ?? tab.url;
        if (fits(url) || fits(decoded(url))) return true;
        if (deadline.leftMs === 0) return false;
        await arrival;
      }
    },
  },
];
