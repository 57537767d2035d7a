import { useState } from "preact/hooks";
import type { Activity } from "../../../shared/protocol/control.ts";
import { command } from "../connection.ts";
import type { StateProps } from "../mount.tsx";
import { Card } from "../parts/card.tsx";
import { LongList } from "../parts/long-list.tsx";
import { Name } from "../parts/name.tsx";
import { useNow } from "../parts/use-now.ts";
import { duration, originLabel, toolLabel } from "../wording.ts";
import { CallDiagnostics } from "./call-diagnostics.tsx";

const STATUSES: Record<Activity["status"], [tone: string, text: string]> = {
  queued: ["idle", "Queued"],
  asking: ["warn", "Waiting for you"],
  stopping: ["warn", "Stopping"],
  denied: ["idle", "Denied"],
  lapsed: ["idle", "Not answered"],
  running: ["busy", "Running"],
  completed: ["good", "Completed"],
  awaiting_submission: ["warn", "Form not sent"],
  canceled: ["idle", "Canceled"],
  error: ["bad", "Failed"],
  outcome_unknown: ["warn", "Outcome unknown"],
};

/** Their error text is advice for the agent. */
const USERS_DOING = ["canceled", "denied", "lapsed"];
const LAST_STEPS = 4;

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

function Elapsed({ since }: { since: number }) {
  return <>{Math.max(0, Math.floor((useNow() - since) / 1000))} s</>;
}

function Failure({ call }: { call: Activity }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="row small">
        <span class="grow clamp">{(!USERS_DOING.includes(call.status) && call.errorText) || "Diagnostics"}</span>
      </summary>
      {open && <CallDiagnostics call={call} />}
    </details>
  );
}

function Steps({ steps }: { steps: string[] }) {
  const [all, setAll] = useState(false);
  const folded = all || steps.length <= LAST_STEPS + 1 ? 0 : steps.length - LAST_STEPS;
  if (steps.length === 0) return null;
  return (
    <>
      {folded > 0 && (
        <button type="button" class="link start small" onClick={() => setAll(true)}>
          Show {folded} earlier steps
        </button>
      )}
      <ol class="did small" aria-label="Steps" start={folded + 1}>
        {steps.slice(folded).map((step) => (
          <li dir="auto">{step}</li>
        ))}
      </ol>
    </>
  );
}

function Call({ call }: { call: Activity }) {
  const { id, client, tool, sites, status, steps, startedAt, durationMs } = call;
  const [tone, text] = STATUSES[status];
  const running = durationMs === null;
  const label = toolLabel(tool);
  return (
    <li class="stack tight">
      <div class="row">
        <p class={`grow clamp ${label ? "strong" : "name"}`} title={tool}>
          {label ?? <Name text={tool} />}
        </p>
        <p class={`status small fixed ${tone}`}>{text}</p>
      </div>
      <div class="row">
        <div class="grow muted small">
          <p>
            <Name text={sites.map(originLabel).join(", ")} />
          </p>
          <p class="figures clamp">
            <bdi>{client}</bdi> · {clock.format(startedAt)} ·{" "}
            {running ? <Elapsed since={startedAt} /> : duration(durationMs)}
          </p>
        </div>
        {running && (
          <button
            type="button"
            class="danger"
            aria-label={`Stop ${label ?? tool}`}
            onClick={() => command("stopCall", { id })}
          >
            Stop
          </button>
        )}
      </div>
      <Steps steps={steps} />
      {(call.errorText !== undefined || status === "error" || status === "outcome_unknown") && <Failure call={call} />}
    </li>
  );
}

export function ActivityLog({ state: { activity, clients } }: StateProps) {
  // Oldest first, so that a new call does not push another's Stop button from under the pointer.
  const running = activity.filter(({ durationMs }) => durationMs === null).reverse();
  const ended = activity.filter(({ durationMs }) => durationMs !== null);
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
          textOf={({ tool, sites, steps, client, status }) =>
            [tool, toolLabel(tool), ...sites, ...steps, client, STATUSES[status][1]].join(" ")
          }
        >
          {(call) => <Call key={call.id} call={call} />}
        </LongList>
      </Card>
    </>
  );
}
