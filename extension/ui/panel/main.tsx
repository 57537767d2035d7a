import { count } from "../../../shared/base/text.ts";
import { command } from "../connection.ts";
import { mount, type StateProps } from "../mount.tsx";
import { Attention } from "../parts/attention.tsx";
import { StopButton } from "../parts/stop-button.tsx";
import { SiteList } from "../sites/site-list.tsx";
import { ActivityLog } from "./activity-log.tsx";

function Panel({ state }: StateProps) {
  const { agentTabCount } = state;
  return (
    <>
      <main>
        <Attention state={state} />
        <ActivityLog state={state} />
        <div class="folds">
          <SiteList state={state} />
        </div>
      </main>
      <footer class="row wrap">
        <StopButton paused={state.paused} />
        <button type="button" class="end" disabled={agentTabCount === 0} onClick={() => command("closeAgentTabs", {})}>
          {agentTabCount === 0 ? "No agent tabs" : `Close ${count(agentTabCount, "agent tab")}`}
        </button>
      </footer>
    </>
  );
}

// Chrome puts the name and logo above a side panel itself.
mount(Panel, "Activity");
