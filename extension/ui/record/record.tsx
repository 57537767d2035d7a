import { useEffect, useState } from "preact/hooks";
import { count } from "../../../shared/base/text.ts";
import { originPattern } from "../../../shared/policy/grants.ts";
import type { RecordingState } from "../../../shared/protocol/page/recording.ts";
import { parseWebUrl } from "../../../shared/tools/patterns.ts";
import { type ActiveTab, goToTab, grant, watchActiveTab } from "../browser.ts";
import { attempt } from "../connection.ts";
import { Card } from "../parts/card.tsx";
import { ask, useRecording } from "./link.ts";
import "./record.css";
import { Review } from "./review.tsx";
import { Step } from "./step.tsx";

const SITES_OFFERED = 3;

function Start({ tab }: { tab: ActiveTab | undefined }) {
  const site = parseWebUrl(tab?.url ?? "");
  // For a site that is granted already, Chrome shows no prompt.
  const start = () =>
    tab &&
    site &&
    attempt(grant([originPattern(site)]).then((yes) => (yes ? ask("start", { tabId: tab.id }) : undefined)));
  const button = (
    <button type="button" class="record" disabled={!site} onClick={start}>
      Record
    </button>
  );
  return (
    <Card title="Make a tool" aside={button}>
      <p class="muted small">
        {site
          ? "Do a task once in this tab, and an agent can then do it in one call."
          : "Open the page where a task starts, and record it once."}
      </p>
    </Card>
  );
}

function Live({ state, tab }: { state: Extract<RecordingState, { phase: "recording" }>; tab: ActiveTab | undefined }) {
  const { steps, client, unseen, tabIds } = state;
  const [stopping, setStopping] = useState(false);
  const stop = (
    <button
      type="button"
      class="primary"
      disabled={stopping}
      onClick={() => (setStopping(true), attempt(ask("stop", {})))}
    >
      Stop recording
    </button>
  );
  return (
    <Card title="● Recording" tone="bad" aside={client === undefined && stop}>
      {client !== undefined && (
        <p>
          <bdi>{client}</bdi> gets these steps, and what you type in them, until you press Done.
        </p>
      )}
      {tab && !tabIds.includes(tab.id) && (
        <div class="note row">
          <p class="grow">This tab is not being recorded.</p>
          <button type="button" class="link" onClick={() => attempt(goToTab(tabIds[0] ?? 0))}>
            Go back to the task
          </button>
        </div>
      )}
      {unseen.slice(0, SITES_OFFERED).map((origin) => (
        <div key={origin} class="note row">
          <p class="grow">
            Nothing is recorded on <strong>{parseWebUrl(origin)?.host}</strong>.
          </p>
          <button type="button" class="link" aria-label={`Grant ${origin}`} onClick={() => attempt(grant([origin]))}>
            Grant
          </button>
        </div>
      ))}
      {steps.length > 0 && (
        <ol class="list steps" aria-label="Steps">
          {steps.map((step) => (
            <Step key={step.n} step={step} />
          ))}
        </ol>
      )}
      <p class="muted small" role="status">
        {steps.length === 0 ? "Do the task in the page." : `${count(steps.length, "step")} so far.`} Passwords are never
        kept.
      </p>
    </Card>
  );
}

export function Record() {
  const state = useRecording();
  const [tab, setTab] = useState<ActiveTab>();
  useEffect(() => watchActiveTab(setTab), []);
  if (state?.phase === "recording") return <Live state={state} tab={tab} />;
  return state?.phase === "review" ? <Review state={state} /> : <Start tab={tab} />;
}
