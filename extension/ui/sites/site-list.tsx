import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { ALL_SITES } from "../../../shared/base/product.ts";
import { grant } from "../browser.ts";
import { attempt, command } from "../connection.ts";
import type { StateProps } from "../mount.tsx";
import { Fold } from "../parts/card.tsx";
import { LongList } from "../parts/long-list.tsx";
import { Name } from "../parts/name.tsx";
import { someOf } from "../wording.ts";
import { revokeSite } from "./revoke.ts";
import { coveredByAllSites, isAllSites, type SiteRow, siteRows } from "./site-rows.ts";

interface Undo {
  verb: string;
  /** Completes the verb for those who hear the button without seeing its line. */
  subject: string;
  run: () => void;
}

function UndoButton({ verb, subject, run }: Undo) {
  return (
    <button type="button" class="link" aria-label={`${verb} ${subject}`} onClick={run}>
      {verb}
    </button>
  );
}

function Right({ undo, children }: { undo?: Undo; children: ComponentChildren }) {
  return (
    <li class="row">
      <p class="grow">{children}</p>
      {undo && <UndoButton {...undo} />}
    </li>
  );
}

function Site({ row, state }: StateProps & { row: SiteRow }) {
  const { name, domain, origins, own, allowed, asks } = row;
  const covered = coveredByAllSites(row, state.grants);
  const granted = covered || origins.length > 0;
  return (
    <li>
      <div class="row">
        <p class="grow">
          <strong>
            <Name text={name} />
          </strong>
          {row.subdomains && " and its subdomains"}
        </p>
        {!covered && granted && <UndoButton verb="Revoke" subject={name} run={() => attempt(revokeSite(row, state))} />}
      </div>
      <ul class="rights muted small" aria-label={`Who may use ${name}`}>
        <Right>{granted ? `Your agents: you granted ${covered ? "all sites" : "it"}` : "No one: not granted"}</Right>
        {granted && own.length > 0 && (
          <Right>
            Tools of <Name text={someOf(own)} />: {isAllSites(row) ? "where they are called" : "their own site"}
          </Right>
        )}
        {allowed.map((namespace) => (
          <Right
            key={namespace}
            undo={{
              verb: "Disallow",
              subject: `${namespace} on ${name}`,
              run: () => command("setAllowed", { namespace, domain, allowed: false }),
            }}
          >
            Tools of <Name text={namespace} />: you allowed them
          </Right>
        ))}
        {asks && (
          <Right
            undo={{
              verb: "Stop asking",
              subject: `on ${name}`,
              run: () => command("setAskBeforeChanges", { domain, ask: false }),
            }}
          >
            Changes wait for your yes
          </Right>
        )}
        {state.remembered
          .filter(({ site }) => site === domain)
          .map(({ key, tool }) => (
            <Right
              key={key}
              undo={{ verb: "Forget", subject: `${tool} on ${name}`, run: () => command("forgetApproval", { key }) }}
            >
              <Name text={tool} />: you said always
            </Right>
          ))}
      </ul>
    </li>
  );
}

/** The one list of who may use which site, and why. */
export function SiteList({ state }: StateProps) {
  const { grants, namespaces, askSites, remembered } = state;
  const rows = useMemo(() => siteRows(state), [JSON.stringify([grants, namespaces, askSites, remembered])]);
  const granted = rows.filter(({ origins }) => origins.length > 0);
  const summary = granted.find(isAllSites)?.name ?? `${granted.length || "None"} granted`;
  return (
    <Fold title="Sites" summary={summary}>
      {grants.length === 0 && <p class="muted">No site is granted, so agents can read nothing yet.</p>}
      <LongList label="sites" items={rows} first={8} textOf={(row) => [row.name, ...row.own, ...row.allowed].join(" ")}>
        {(row) => <Site key={row.origins[0] ?? row.domain} row={row} state={state} />}
      </LongList>
      {!state.allSitesGranted && (
        <button type="button" class="start" onClick={() => attempt(grant(ALL_SITES))}>
          Grant access to all sites
        </button>
      )}
    </Fold>
  );
}
