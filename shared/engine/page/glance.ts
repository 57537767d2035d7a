// The looks that we take for a reply, unasked. They ask nobody, and cannot fail the call.
import { ignore, messageOf } from "../../base/errors.ts";
import { within } from "../../base/waiting.ts";
import { originOf, permits } from "../../policy/sites.ts";
import { mayUse, settle } from "../effects/settle.ts";
import type { Caller } from "../gate/caller.ts";
import { PageAccess } from "./access.ts";
import { notePage, type PageNote, pageNews } from "./look/news.ts";
import { lostDocument } from "./world.ts";

const GLANCE_MS = 5000;

/** Why the attached tab's page cannot be looked at now. */
function hindrance(caller: Caller): string | undefined {
  const tab = caller.attachedTab;
  const connection = tab?.connection;
  if (!tab) return "The tab has closed.";
  if (!connection) return "The tab shows a page that the debugger cannot enter.";
  if (connection.page.dialog) return `A dialog (${connection.page.dialog.type}) is open. Answer it with handleDialog.`;
  if (connection.page.navigating())
    return "The tab is still waiting for its next page. Use waitForLoad() or, if it is stuck, newTab(url).";
  if (tab.showsErrorPage) return `${originOf(tab.address)} did not load, and the tab shows an error page.`;
  if (mayUse(caller, caller.running, connection)) return undefined;
  const why = permits(caller.rights(), tab.address) ? "which asks the user first" : "which is not granted";
  return `The tab is on ${originOf(tab.address)}, ${why}. look() asks for it.`;
}

/** The page as it is, to compare with after an action. */
export function glanceBefore(caller: Caller): Promise<PageNote | undefined> {
  if (hindrance(caller)) return Promise.resolve(undefined);
  return within(PageAccess.of(caller).then(notePage), { ms: GLANCE_MS }).catch(() => undefined);
}

/** A reply's `page`: once the last action is over, a look of a new document, else what has changed since `before`. */
export async function glance(caller: Caller, before?: PageNote): Promise<string> {
  const attempt = async () => {
    await settle(caller).catch(ignore);
    const news = async () => pageNews(await PageAccess.of(caller), before);
    return hindrance(caller) ?? (await within(news(), { ms: GLANCE_MS })) ?? "The page is busy. Use look() to see it.";
  };
  return attempt()
    .catch((error: unknown) => (lostDocument(error) ? attempt() : Promise.reject(error)))
    .catch((error: unknown) => hindrance(caller) ?? `The page could not be read: ${messageOf(error)}`);
}
