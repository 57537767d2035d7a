import { revoke } from "../browser.ts";
import { attempt } from "../connection.ts";
import type { StateProps } from "../mount.tsx";
import { Card } from "../parts/card.tsx";
import { GrantButtons } from "../parts/grant-buttons.tsx";
import { LongList } from "../parts/long-list.tsx";
import { Removable } from "../parts/removable.tsx";
import { siteLabel } from "../wording.ts";

export function SiteAccess({ state }: StateProps) {
  const isWidest = (origin: string) => Number(origin.includes("://*/"));
  const grants = state.grants.toSorted((a, b) => isWidest(b) - isWidest(a));
  return (
    <Card
      title="Site access"
      aside={
        grants.length > 1 && (
          <button type="button" class="link" onClick={() => attempt(revoke(grants))}>
            Revoke all
          </button>
        )
      }
    >
      {grants.length === 0 && <p class="muted">No site is granted, so agents can read nothing yet.</p>}
      <LongList label="granted sites" items={grants} first={3} textOf={siteLabel}>
        {(origin) => (
          <Removable key={origin} verb="Revoke" subject={siteLabel(origin)} onRemove={() => attempt(revoke([origin]))}>
            {siteLabel(origin)}
          </Removable>
        )}
      </LongList>
      <GrantButtons state={state} />
    </Card>
  );
}
