import type { TabOffer } from "../../../shared/protocol/control.ts";
import { grant, sayYes } from "../browser.ts";
import { attempt, command } from "../connection.ts";
import type { StateProps } from "../mount.tsx";
import { Card } from "../parts/card.tsx";
import { Name } from "../parts/name.tsx";
import { SteadyButton } from "../parts/steady-button.tsx";
import { revokeSite } from "../sites/revoke.ts";
import { isAllSites, rowGranting, siteRows } from "../sites/site-rows.ts";
import { READ_ONLY_CAVEAT } from "../wording.ts";

type Site = NonNullable<TabOffer["site"]>;

function SiteGrant({ site, state }: StateProps & { site: Site }) {
  const row = rowGranting(siteRows(state), site.origin);
  // Chrome cannot take one site out of a wider grant, so say what Revoke will take.
  const wider = row && (isAllSites(row) ? row.name.toLowerCase() : row.subdomains && `all of ${row.name}`);
  return (
    <div class="row">
      <div class="grow">
        <p class="strong large">
          <Name text={site.host} />
        </p>
        <p class={`status small ${row ? "good" : "idle"}`}>
          <Name text={wider ? `Granted with ${wider}` : row ? "Granted" : "Not granted"} />
        </p>
      </div>
      {row ? (
        <button type="button" onClick={() => attempt(revokeSite(row, state))}>
          {wider ? "Revoke that grant" : "Revoke this site"}
        </button>
      ) : (
        <SteadyButton primary onClick={() => attempt(grant([site.origin]))}>
          Grant this site
        </SteadyButton>
      )}
    </div>
  );
}

function Loan({ tabId, site, state }: StateProps & { tabId: number; site: Site }) {
  const tab = state.agentTabs.find(({ id }) => id === tabId);
  return (
    <div class="row ruled">
      <p class="grow">{tab ? (tab.lent ? "Lent to your agents" : "An agent opened this tab") : "Not lent to agents"}</p>
      {tab ? (
        <button type="button" onClick={() => command("takeBackTab", { tabId })}>
          Take it back
        </button>
      ) : (
        <SteadyButton onClick={() => attempt(sayYes({ origin: site.origin, lend: tabId }))}>Use this tab</SteadyButton>
      )}
    </div>
  );
}

function AskSwitch({ domain, ask }: { domain: string; ask: boolean }) {
  return (
    <div class="stack tight ruled">
      <label class="row">
        <span class="grow">
          Ask before changes on <Name text={domain} />
        </span>
        <input
          type="checkbox"
          role="switch"
          checked={ask}
          onChange={(event) => command("setAskBeforeChanges", { domain, ask: event.currentTarget.checked })}
        />
      </label>
      {ask && <p class="muted small">{READ_ONLY_CAVEAT}</p>}
    </div>
  );
}

export function CurrentTab({ tabId, state, offer }: StateProps & { tabId: number; offer: TabOffer | string | null }) {
  return (
    <Card title="This tab">
      {offer === null ? (
        <p class="muted">Reading this tab…</p>
      ) : typeof offer === "string" ? (
        <p class="note">This tab could not be read. {offer}</p>
      ) : offer.site === null ? (
        <p class="muted">Agents work only on web pages. Open a site to grant it and see its tools.</p>
      ) : (
        <>
          <SiteGrant site={offer.site} state={state} />
          <Loan tabId={tabId} site={offer.site} state={state} />
          <AskSwitch domain={offer.site.domain} ask={state.askSites.includes(offer.site.domain)} />
        </>
      )}
    </Card>
  );
}
