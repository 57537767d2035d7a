import { useState } from "preact/hooks";
import type { Activity } from "../../../shared/protocol/control.ts";
import { command } from "../connection.ts";
import type { StateProps } from "../mount.tsx";
import { Card } from "../parts/card.tsx";
import { LongList } from "../parts/long-list.tsx";
import { Name } from "../parts/name.tsx";
import { useNow } from "../parts/use-now.ts";
import { duration } from "../wording.ts";
import { CallDiagnostics } from "./call-diagnostics.tsx";

const STATUSES: Record<Activity["status"], [tone: string, text: string]> = {
  running: ["busy", "Running"],
  completed: ["good", "Completed"],
  awaiting_submission: ["warn", "Form not sent"],
  canceled: ["idle", "Canceled"],
  error: ["bad", "Failed"],
  outcome_unknown: ["warn", "Outcome unknown"],
};

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

function Elapsed({ since }: { since: number }) {
  return <>{Math.max(0, Math.floor((useNow() - since) / 1000))} s</>;
}

function Failure({ call }: { call: Activity }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="row small">
        <span class="grow clamp">{(call.status !== "canceled" && call.errorText) || "Diagnostics"}</span>
      </summary>
      {open && <CallDiagnostics call={call} />}
    </details>
  );
}

function Call({ call }: { call: Activity }) {
  const { id, client, tool, site, status, startedAt, durationMs } = call;
  const [tone, text] = STATUSES[status];
  const running = status === "running";
  return (
    <li class="stack tight">
      <div class="row">
        <p class="name grow clamp" title={tool}>
          <Name text={tool} />
        </p>
        <p class={`status small fixed ${tone}`}>{text}</p>
      </div>
      <div class="row">
        <div class="grow muted small">
          <p class="clamp">{site.replace("https://", "")}</p>
          <p class="figures clamp">
            <bdi>{client}</bdi> · {clock.format(startedAt)} ·{" "}
            {running ? <Elapsed since={startedAt} /> : duration(durationMs ?? 0)}
          </p>
        </div>
        {running && (
          <button type="button" class="danger" aria-label={`Stop ${tool}`} onClick={() => command("stopCall", { id })}>
            Stop
          </button>
        )}
      </div>
      {(call.errorText !== undefined || status === "error" || status === "outcome_unknown") && <Failure call={call} />}
    </li>
  );
}

export function ActivityLog({ state: { activity, clients } }: StateProps) {
  // Oldest first, so that a new call does not push another's Stop button from under the pointer.
  const running = activity.filter(({ status }) => status === "running").reverse();
  const ended = activity.filter(({ status }) => status !== "running");
  return (
    <>
      <Card title="Now">
        <LongList label="running calls" items={running} first={20}>
          {(call) => <Call key={call.id} call={call} />}
        </LongList>
        <p class="muted small">
          {running.length === 0 && "Nothing is running. "}
          {clients.length === 0 ? "No agent is connected." : `Connected: ${[...new Set(clients)].join(", ")}`}
        </p>
      </Card>
      <Card title="Lately">
        {ended.length === 0 && (
          <p class="muted small">Calls appear here, without their arguments, until Chrome closes.</p>
        )}
        <LongList
          label="calls"
          items={ended}
          first={12}
          textOf={({ tool, site, client, status }) => `${tool} ${site} ${client} ${STATUSES[status][1]}`}
        >
          {(call) => <Call key={call.id} call={call} />}
        </LongList>
      </Card>
    </>
  );
}
