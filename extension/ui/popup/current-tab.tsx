import type { ControlState, TabOffer } from "../../../shared/protocol/control.ts";
import { count } from "../../../shared/base/text.ts";
import { Grants } from "../../../shared/policy/grants.ts";
import { type ActiveTab, grant, revoke } from "../browser.ts";
import { attempt, command } from "../connection.ts";
import { Card } from "../parts/card.tsx";
import { LongList } from "../parts/long-list.tsx";
import { READ_ONLY_CAVEAT, siteLabel } from "../wording.ts";
import { useTabOffer } from "./use-tab-offer.ts";

type Site = NonNullable<TabOffer["site"]>;

function SiteGrant({ site, grants }: { site: Site; grants: string[] }) {
  const covering = grants.filter((each) => new Grants([each]).include(site.origin));
  // Chrome cannot take one site out of a wider grant, so say what Revoke will take.
  const wider = covering.filter((origin) => origin.includes("://*"));
  const granted = wider.length > 0 ? `Granted: ${wider.map(siteLabel).join(", ")}` : "Granted";
  return (
    <div class="row">
      <div class="grow">
        <p class="strong large">{site.host}</p>
        <p class={`status small ${site.granted ? "good" : "idle"}`}>{site.granted ? granted : "Not granted"}</p>
      </div>
      <button
        type="button"
        class={site.granted ? undefined : "primary"}
        onClick={() => attempt(site.granted ? revoke(covering) : grant([site.origin]))}
      >
        {!site.granted ? "Grant this site" : wider.length > 0 ? "Revoke that grant" : "Revoke this site"}
      </button>
    </div>
  );
}

function AskSwitch({ domain, ask }: { domain: string; ask: boolean }) {
  return (
    <div class="stack tight">
      <label class="row">
        <span class="grow">Ask before changes on {domain}</span>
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

function Tools({ offer: { site, live, notLive, warnings } }: { offer: TabOffer }) {
  return (
    <>
      {site?.granted && (
        <h3>{live.length === 0 ? "No tools in this tab" : `${count(live.length, "tool")} in this tab`}</h3>
      )}
      <LongList
        label="tools"
        items={live}
        first={4}
        textOf={(tool) => `${tool.namespace ?? ""} ${tool.name} ${tool.description}`}
      >
        {({ name, description, namespace, kind }) => (
          <li>
            <div class="row">
              <p class="name grow clamp" title={name}>
                {name}
              </p>
              <p class="tag">{kind === "site" ? "site’s own" : namespace}</p>
            </div>
            <p class="muted small clamp" dir="auto">
              {description}
            </p>
          </li>
        )}
      </LongList>
      {warnings.map(({ message }) => (
        <p class="note small">{message}</p>
      ))}
      {notLive.length > 0 && <h3>{count(notLive.length, "installed tool")} not live here</h3>}
      <LongList
        label="tools that are not live"
        items={notLive}
        first={3}
        textOf={(tool) => `${tool.namespace} ${tool.name}`}
      >
        {({ name, namespace, reason }) => (
          <li>
            <div class="row">
              <p class="name grow clamp" title={name}>
                {name}
              </p>
              <p class="tag">{namespace}</p>
            </div>
            <p class="muted small">{reason}</p>
          </li>
        )}
      </LongList>
    </>
  );
}

export function CurrentTab({ state, tab }: { state: ControlState; tab: ActiveTab }) {
  const offer = useTabOffer(tab, state);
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
          <SiteGrant site={offer.site} grants={state.grants} />
          <AskSwitch domain={offer.site.domain} ask={state.askSites.includes(offer.site.domain)} />
          <Tools offer={offer} />
        </>
      )}
    </Card>
  );
}
