import { command } from "../connection.ts";
import type { StateProps } from "../mount.tsx";
import { Card } from "../parts/card.tsx";
import { LongList } from "../parts/long-list.tsx";
import { Removable } from "../parts/removable.tsx";
import { READ_ONLY_CAVEAT } from "../wording.ts";

export function AskSettings({ state: { askSites, remembered } }: StateProps) {
  return (
    <Card title="Ask before changes">
      <p class="muted small">
        {askSites.length === 0 ? "Off everywhere. Turn it on for a site from the toolbar popup." : READ_ONLY_CAVEAT}
      </p>
      <LongList label="sites that ask" items={askSites} first={8} textOf={String}>
        {(domain) => (
          <Removable
            key={domain}
            verb="Stop asking"
            subject={`on ${domain}`}
            onRemove={() => command("setAskBeforeChanges", { domain, ask: false })}
          >
            {domain}
          </Removable>
        )}
      </LongList>
      {remembered.length > 0 && <h3>Always allowed, until the tool changes</h3>}
      <LongList label="remembered answers" items={remembered} first={8} textOf={({ site, tool }) => `${site} ${tool}`}>
        {({ key, site, tool }) => (
          <Removable
            key={key}
            verb="Forget"
            subject={`${tool} on ${site}`}
            onRemove={() => command("forgetApproval", { key })}
          >
            <p class="name">{tool}</p>
            <p class="muted small">{site}</p>
          </Removable>
        )}
      </LongList>
    </Card>
  );
}
