import { count } from "../../../shared/base/text.ts";
import { command } from "../connection.ts";
import { mount, type StateProps } from "../mount.tsx";
import { Attention } from "../parts/attention.tsx";
import { StopButton } from "../parts/stop-button.tsx";
import { Record } from "../record/record.tsx";
import { SiteList } from "../sites/site-list.tsx";
import { ActivityLog } from "./activity-log.tsx";

function Panel({ state }: StateProps) {
  const { agentTabs } = state;
  const lent = agentTabs.filter((tab) => tab.lent).length;
  const opened = agentTabs.length - lent;
  const tidy = opened > 0 ? `Close ${count(opened, "agent tab")}` : lent > 0 ? `Take back ${count(lent, "tab")}` : null;
  return (
    <>
      <main>
        <Attention state={state} />
        <Record />
        <ActivityLog state={state} />
        <div class="folds">
          <SiteList state={state} />
        </div>
      </main>
      <footer class="row wrap">
        <StopButton paused={state.paused} />
        <button type="button" class="end" disabled={tidy === null} onClick={() => command("closeAgentTabs", {})}>
          {tidy ?? "No agent tabs"}
        </button>
      </footer>
    </>
  );
}

// Chrome puts the name and logo above a side panel itself.
mount(Panel, "Activity");
