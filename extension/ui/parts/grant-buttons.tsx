import { ALL_SITES } from "../../../shared/base/product.ts";
import { count } from "../../../shared/base/text.ts";
import { grant } from "../browser.ts";
import { attempt } from "../connection.ts";
import type { StateProps } from "../mount.tsx";
import { siteLabel } from "../wording.ts";

const NAMED_SITES = 4;

/** The two ways to grant many sites at once. */
export function GrantButtons({ state: { toolOrigins, allSitesGranted } }: StateProps) {
  const unnamed = toolOrigins.length - NAMED_SITES;
  return (
    <>
      {toolOrigins.length > 0 && (
        <div class="row">
          <div class="grow">
            <p>Installed tools need {count(toolOrigins.length, "site")}</p>
            <p class="muted small">
              {toolOrigins.slice(0, NAMED_SITES).map(siteLabel).join(", ")}
              {unnamed > 0 && ` and ${unnamed} more`}
            </p>
          </div>
          <button type="button" class="primary" onClick={() => attempt(grant(toolOrigins))}>
            Grant access
          </button>
        </div>
      )}
      {!allSitesGranted && (
        <button type="button" class="start" onClick={() => attempt(grant(ALL_SITES))}>
          Grant access to all sites
        </button>
      )}
    </>
  );
}
