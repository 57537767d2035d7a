import type { Tab } from "../protocol/shapes.ts";
import { BLANK, originOf, permits, type Rights } from "../policy/sites.ts";
import type { Client } from "./client.ts";
import type { DriverTab } from "./ports.ts";
import type { Services } from "./services.ts";

/** The debugger's word where there is one, since it is in step with the replies that code has seen. */
export function addressOf({ debuggers, driver }: Services, tabId: number): string {
  const frame = debuggers.connection(tabId)?.page.mainFrame();
  return frame?.unreachableUrl ?? frame?.url ?? (driver.tabs.get(tabId)?.url || BLANK);
}

/** A tab's address and title, as far as `rights` may know them. */
export function viewOf(services: Services, rights: Rights, tabId: number): Pick<Tab, "url" | "title" | "withheld"> {
  const url = addressOf(services, tabId);
  if (!permits(rights, url)) return { url: originOf(url), title: "", withheld: true };
  const tab = services.driver.tabs.get(tabId);
  // The title may still be the last site's, and another site may have written a blank page's.
  const titled = tab && url !== BLANK && originOf(tab.url) === originOf(url);
  return { url, title: titled ? tab.title : "" };
}

export async function describeTab(
  services: Services,
  client: Client | null,
  rights: Rights,
  tab: DriverTab,
): Promise<Tab> {
  return {
    tab_id: tab.id,
    target_id: await services.driver.targetId(tab.id),
    window_id: tab.windowId,
    ...viewOf(services, rights, tab.id),
    active: tab.active,
    status: statusOf(services, tab),
    owned: client !== null && services.ownership.relation(client, tab) === "own",
  };
}

function statusOf({ debuggers }: Services, tab: DriverTab): Tab["status"] {
  const connection = debuggers.connection(tab.id);
  if (!connection?.ready()) return tab.status;
  return connection.page.navigating() || connection.page.readyState !== "complete" ? "loading" : "complete";
}

/** Leaves out a tab that closes while it is being described. */
export async function describeTabs(
  services: Services,
  client: Client | null,
  rights: Rights,
  tabIds: number[],
): Promise<Tab[]> {
  const { driver } = services;
  const described = tabIds.map(async (tabId) => {
    await driver.refreshTab?.(tabId);
    const tab = driver.tabs.get(tabId);
    return tab ? [await describeTab(services, client, rights, tab)] : [];
  });
  const settled = await Promise.allSettled(described);
  return settled.flatMap((each) => (each.status === "fulfilled" ? each.value : []));
}
