import type { ControlState } from "../../../shared/protocol/control.ts";
import { grant, revoke } from "../browser.ts";
import { query } from "../connection.ts";
import { isAllSites, type SiteRow, siteRows } from "./site-rows.ts";

/** Takes away all that a row lists, and nothing that another does. */
export async function revokeSite(row: SiteRow, state: ControlState): Promise<void> {
  const others = siteRows(state).filter(({ origins }) => origins.length > 0 && origins[0] !== row.origins[0]);
  if (row.origins.length > 0) await revoke(row.origins);
  // Chrome removes every grant that lies inside "all sites" with it. It gives them back without a prompt.
  if (isAllSites(row) && others.length > 0) await grant(others.flatMap(({ origins }) => origins));
  if (others.some(({ domain }) => domain === row.domain)) return;
  for (const namespace of row.allowed) await query("setAllowed", { namespace, domain: row.domain, allowed: false });
}
