// A site's tool often ends by going somewhere. Its result tells of that place, not of the page that it left.
import { ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { until, within } from "../../base/waiting.ts";
import { permits, type Rights } from "../../policy/sites.ts";
import { pageOutcomeSchema } from "../../protocol/page/frame.ts";
import type { Call } from "../call/call.ts";
import { type Ending, returned } from "../call/endings.ts";
import type { LiveTool } from "../catalog/live-tools.ts";
import type { Document } from "../tab/document.ts";

/** Gives the new document, if the tool led to one that we can see. */
async function arrival({ tab, document, spec }: LiveTool, rights: Rights, before: Document[], ms: () => number) {
  const { connection } = tab;
  const fresh = () => tab.documents.find((each) => !before.includes(each));
  if (connection && !connection.page.dialog && !connection.page.navigating())
    await within(connection.timersRun(), { ms: Math.min(ms(), TIMING.answerMs) });
  await tab.driver.refreshTab?.(tab.id);
  const loading = () => (tab.page ? tab.page.navigating() : tab.info.status === "loading");
  await until(tab.changes, () => tab.closed || tab.page?.dialog || !loading(), { ms: ms() });
  // The tab does not tell of a frame's own navigation.
  const isFramedForm = !document.top && spec.annotations?.autosubmit !== undefined;
  if (isFramedForm) await until(tab.changes, fresh, { ms: Math.min(ms(), 3 * TIMING.answerMs) });
  if (document.top && permits(rights, tab.address) && !tab.showsErrorPage) await tab.currentDocument();
  return document.top ? tab.documents.find((each) => each.top && each !== document) : fresh();
}

/** The tool has ended, so nothing here can fail its call: a slow page is only a warning. `before`: the tab's documents then. */
export async function followSiteTool(call: Call, live: LiveTool, before: Document[], ending: Ending): Promise<Ending> {
  const { tab } = live;
  if (ending.status !== "completed" || !(await tab.turn.quiet())) return ending;
  const deadline = Math.min(call.deadline, call.clock.now() + TIMING.loadMs);
  const ms = () => Math.max(0, deadline - call.clock.now());
  const arrived = await arrival(live, call.rights(), before, ms);
  const readable = arrived && permits(call.rights(), arrived.url.href) && !tab.page?.dialog;
  const reply = readable ? await within(arrived.peer.call("answer", {}).catch(ignore), { ms: ms() }) : undefined;
  if (tab.page?.navigating() || (readable && ms() === 0))
    call.trace.warn("still_loading", "The tool ran, and the page that it led to is still loading.");
  else if (tab.showsErrorPage)
    call.trace.warn("navigation_failed", "The tool ran, and the page that it led to did not load.");
  const answer = pageOutcomeSchema.safeParse(reply).data;
  const answered = ending.output === null && answer && "json" in answer ? returned(answer.json) : ending;
  return answered.status === "completed" ? answered : ending;
}
