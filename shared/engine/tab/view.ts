import { BLANK, originOf, permits, type Rights } from "../../policy/sites.ts";
import type { Tab as TabShape } from "../../protocol/shapes.ts";
import type { Client } from "../client.ts";
import type { Tab } from "./tab.ts";

/** A tab's address and title, as far as `rights` may know them. */
export function viewOf(rights: Rights, { address: url, info }: Tab): Pick<TabShape, "url" | "title" | "withheld"> {
  if (!permits(rights, url)) return { url: originOf(url), title: "", withheld: true };
  // The title may still be the last site's, and another site may have written a blank page's.
  return { url, title: url !== BLANK && originOf(info.url) === originOf(url) ? info.title : "" };
}

function statusOf({ connection, info }: Tab): TabShape["status"] {
  if (!connection?.ready()) return info.status;
  return connection.page.navigating() || connection.page.readyState !== "complete" ? "loading" : "complete";
}

/** Leaves out a tab that closes while it is being described. */
export async function describeTabs(client: Client | null, rights: Rights, tabs: Iterable<Tab>): Promise<TabShape[]> {
  const described = [...tabs].map(async (tab) => {
    await tab.driver.refreshTab?.(tab.id);
    if (tab.closed) return [];
    return {
      tab_id: tab.id,
      target_id: await tab.targetId(),
      window_id: tab.info.windowId,
      ...viewOf(rights, tab),
      active: tab.info.active,
      status: statusOf(tab),
      owned: client !== null && tab.owner?.key === client.key,
    };
  });
  return (await Promise.allSettled(described)).flatMap((each) => (each.status === "fulfilled" ? each.value : []));
}
