import { count } from "../../../shared/base/text.ts";
import { grant } from "../browser.ts";
import { attempt } from "../connection.ts";
import type { StateProps } from "../mount.tsx";
import { Name } from "../parts/name.tsx";
import { SteadyButton } from "../parts/steady-button.tsx";
import { someOf } from "../wording.ts";
import { toolNeeds } from "./site-rows.ts";

/** Grants the sites that installed tools name. A tool for any site never gets "all sites" this way. */
export function ToolNeeds({ state }: StateProps) {
  const { origins, sites, anySite } = toolNeeds(state.toolOrigins);
  if (sites.length === 0) return null;
  return (
    <section class="card tight" aria-label="Sites that tools need">
      <div class="row">
        <p class="grow strong">Installed tools need {count(sites.length, "site")}</p>
        <SteadyButton primary onClick={() => attempt(grant(origins))}>
          Grant access
        </SteadyButton>
      </div>
      <p class="muted small">
        <Name text={someOf(sites)} />.{anySite && " Some tools work on any site; this does not grant all sites."}
      </p>
    </section>
  );
}
