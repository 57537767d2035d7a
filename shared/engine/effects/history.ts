import type { Protocol } from "devtools-protocol";
import { ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { until, within } from "../../base/waiting.ts";
import type { PortResults } from "../../protocol/runner.ts";
import { type Caller, sessionIdOf } from "../gate/caller.ts";
import { settle } from "./settle.ts";

/** Waits for the page that the tab is going to: a step through its history would otherwise start from the one before. */
export async function historyPlace(caller: Caller): Promise<PortResults["historyPlace"]> {
  const call = caller.running;
  await settle(caller);
  const { tab, connection } = await caller.place();
  const { page } = connection;
  await until(tab.changes, () => connection.closed || page.dialog || !page.navigating(), call.bounds(TIMING.loadMs));
  const asking = connection.send<Protocol.Page.GetFrameTreeResponse>("Page.getFrameTree", {}).catch(ignore);
  const loaderId = (await within(asking, call.bounds(TIMING.answerMs)))?.frameTree.frame.loaderId;
  const post = tab.debugger.recentRequests.get(loaderId ?? "");
  // Any other redirect has led on to a GET.
  const posted = post !== undefined && ![301, 302, 303].includes(post.status ?? 0);
  return { sessionId: sessionIdOf({ tabId: tab.id }), posted };
}
