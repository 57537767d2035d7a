import { count } from "../../../shared/base/text.ts";
import type { TabOffer } from "../../../shared/protocol/control.ts";
import { Fold } from "../parts/card.tsx";
import { LongList } from "../parts/long-list.tsx";
import { Name } from "../parts/name.tsx";

function Tool({ name, from, about, failedStep }: { name: string; from: string; about: string; failedStep?: number }) {
  return (
    <li>
      <div class="row top">
        <p class="name grow clamp" title={name}>
          <Name text={name} />
        </p>
        <p class="tag" title={from}>
          {from}
        </p>
      </div>
      {failedStep !== undefined && (
        <p class="note small">Failed at step {failedStep} last time. An agent can repair it.</p>
      )}
      <p class="muted small clamp" dir="auto">
        {about}
      </p>
    </li>
  );
}

export function TabTools({ offer: { site, live, notLive, warnings } }: { offer: TabOffer }) {
  if (!site?.granted && notLive.length === 0) return null;
  const failing = live.filter(({ failedStep }) => failedStep !== undefined);
  const summary = [
    live.length.toLocaleString("en"),
    failing.length > 0 && `${failing.length} failed`,
    notLive.length > 0 && `${notLive.length} not live`,
  ];
  return (
    <Fold title="Tools in this tab" summary={summary.filter(Boolean).join(" · ")}>
      {warnings.map(({ message }) => (
        <p class="note small">{message}</p>
      ))}
      {live.length + notLive.length === 0 && <p class="muted">None. Agents can still read and work this page.</p>}
      <LongList
        label="tools"
        items={[...new Set([...failing, ...live])]}
        first={4}
        textOf={(tool) => `${tool.namespace ?? ""} ${tool.name} ${tool.description}`}
      >
        {({ name, description, namespace, failedStep }) => (
          <Tool name={name} from={namespace ?? "site’s own"} about={description} failedStep={failedStep} />
        )}
      </LongList>
      {notLive.length > 0 && <h3>{count(notLive.length, "installed tool")} not live here</h3>}
      <LongList
        label="tools that are not live"
        items={notLive}
        first={3}
        textOf={(tool) => `${tool.namespace} ${tool.name}`}
      >
        {({ name, namespace, reason }) => <Tool name={name} from={namespace} about={reason} />}
      </LongList>
    </Fold>
  );
}
