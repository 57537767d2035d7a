import type { AccessRequest } from "../../../shared/protocol/control.ts";
import { sayYes } from "../browser.ts";
import { attempt, command } from "../connection.ts";
import { siteLabel } from "../wording.ts";
import { Card } from "./card.tsx";
import { LongList } from "./long-list.tsx";
import { Name } from "./name.tsx";
import { SteadyButton } from "./steady-button.tsx";

export function acceptLabel({ granted, allow }: AccessRequest): string {
  if (!allow) return "Grant";
  return granted ? "Allow" : "Grant and allow";
}

function RequestRow({ request }: { request: AccessRequest }) {
  const { origin, allow } = request;
  const subject = allow ? `${siteLabel(origin)} for ${allow.namespace}` : siteLabel(origin);
  return (
    <li class="row wrap">
      <div class="grow wide">
        <p class="strong">
          <Name text={siteLabel(origin)} />
        </p>
        <p class="muted small">
          {allow
            ? `The tools of ${allow.namespace}${allow.owner.includes("/") ? `, from ${allow.owner},` : ""} want to work on ${allow.domain} too.`
            : "An agent needs this site."}
        </p>
      </div>
      <div class="row end">
        <button
          type="button"
          aria-label={`Dismiss ${subject}`}
          onClick={() => command("dismissRequest", { origin, ...allow })}
        >
          Dismiss
        </button>
        <SteadyButton
          primary
          label={`${acceptLabel(request)} ${subject}`}
          onClick={() => attempt(sayYes({ origin, ...allow }))}
        >
          {acceptLabel(request)}
        </SteadyButton>
      </div>
    </li>
  );
}

export function Requests({ requests }: { requests: AccessRequest[] }) {
  if (requests.length === 0) return null;
  return (
    <Card title="Waiting for access" tone="attention">
      <LongList label="requests" items={requests} first={4}>
        {(request) => (
          <RequestRow key={`${request.origin} ${request.allow?.namespace} ${request.allow?.owner}`} request={request} />
        )}
      </LongList>
    </Card>
  );
}
