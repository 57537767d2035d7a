import type { AccessRequest, NamespaceSites } from "../../../shared/protocol/control.ts";
import { count } from "../../../shared/base/text.ts";
import { command } from "../connection.ts";
import type { StateProps } from "../mount.tsx";
import { Card } from "../parts/card.tsx";
import { LongList } from "../parts/long-list.tsx";
import { Removable } from "../parts/removable.tsx";
import { acceptLabel, acceptRequest } from "../parts/requests.tsx";
import { SteadyButton } from "../parts/steady-button.tsx";

function Asked({ namespace, domain, request }: { namespace: string; domain: string; request: AccessRequest }) {
  const verb = acceptLabel(request);
  return (
    <li class="row">
      <p class="grow">
        {domain} <span class="tag warn">asked</span>
      </p>
      <SteadyButton label={`${verb} ${domain} for ${namespace}`} onClick={() => acceptRequest(request)}>
        {verb}
      </SteadyButton>
    </li>
  );
}

function Namespace({ sites, requests }: { sites: NamespaceSites; requests: AccessRequest[] }) {
  const { namespace, toolCount, own, allowed } = sites;
  // Several origins can ask for one domain.
  const asked = new Map<string, AccessRequest>();
  for (const request of requests) {
    const { allow } = request;
    if (allow?.namespace === namespace && !asked.has(allow.domain)) asked.set(allow.domain, request);
  }
  const extras = [allowed.length > 0 && `${allowed.length} allowed`, asked.size > 0 && `${asked.size} asked`];
  return (
    <li>
      <details>
        <summary class="row">
          <span class="grow strong clamp">{namespace}</span>
          <span class="muted small fixed">{[count(toolCount, "tool"), ...extras].filter(Boolean).join(" · ")}</span>
        </summary>
        <ul class="list inset" aria-label={`Sites of ${namespace}`}>
          {own.map((domain) => (
            <li key={`own ${domain}`}>
              {domain === "*" ? "The site where a call starts" : domain} <span class="tag">own</span>
            </li>
          ))}
          {allowed.map((domain) => (
            <Removable
              key={`allowed ${domain}`}
              verb="Revoke"
              subject={`${domain} for ${namespace}`}
              onRemove={() => command("setAllowed", { namespace, domain, allowed: false })}
            >
              {domain} <span class="tag good">allowed</span>
            </Removable>
          ))}
          {[...asked].map(([domain, request]) => (
            <Asked key={`asked ${domain}`} namespace={namespace} domain={domain} request={request} />
          ))}
        </ul>
      </details>
    </li>
  );
}

export function Namespaces({ state: { namespaces, requests, libraryWarnings, bridge } }: StateProps) {
  // The library comes over the bridge, so without it an empty list means nothing.
  if (!bridge.connected && namespaces.length === 0) return null;
  return (
    <Card title="Installed tools">
      <p class="muted small">
        {namespaces.length === 0 ? (
          <>
            None yet. Add some with <code>xwebmcp add</code>, or ask your agent to write one.
          </>
        ) : (
          "Each set is held to its own sites and those you allow, even when all sites are granted."
        )}
      </p>
      <LongList label="tool sets" items={namespaces} first={4} textOf={({ namespace }) => namespace}>
        {(sites) => <Namespace key={sites.namespace} sites={sites} requests={requests} />}
      </LongList>
      <LongList label="library warnings" items={libraryWarnings} first={2}>
        {({ message }) => (
          <li>
            <p class="note small">{message}</p>
          </li>
        )}
      </LongList>
    </Card>
  );
}
