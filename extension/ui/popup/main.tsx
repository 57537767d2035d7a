import { useEffect, useState } from "preact/hooks";
import { type ActiveTab, openSidePanel, watchActiveTab } from "../browser.ts";
import { attempt } from "../connection.ts";
import { mount, type StateProps } from "../mount.tsx";
import { Attention } from "../parts/attention.tsx";
import { StopButton } from "../parts/stop-button.tsx";
import { SiteList } from "../sites/site-list.tsx";
import { ToolNeeds } from "../sites/tool-needs.tsx";
import { CurrentTab } from "./current-tab.tsx";
import { Namespaces } from "./namespaces.tsx";
import { ProfileSettings } from "./profile-settings.tsx";
import { TabTools } from "./tab-tools.tsx";
import { useTabOffer } from "./use-tab-offer.ts";

function Sections({ state, tab }: StateProps & { tab: ActiveTab }) {
  const offer = useTabOffer(tab, state);
  return (
    <main>
      <Attention state={state} />
      <CurrentTab tabId={tab.id} state={state} offer={offer} />
      <ToolNeeds state={state} />
      <div class="folds">
        {typeof offer === "object" && offer && <TabTools offer={offer} />}
        <SiteList state={state} />
        <Namespaces state={state} />
        <ProfileSettings name={state.profile.name} />
      </div>
    </main>
  );
}

function Popup({ state }: StateProps) {
  const [tab, setTab] = useState<ActiveTab | null>(null);
  useEffect(() => watchActiveTab(setTab), []);
  if (!tab) return null;
  const running = state.activity.filter(({ durationMs }) => durationMs === null).length;
  return (
    <>
      <Sections state={state} tab={tab} />
      <footer class="row">
        <StopButton paused={state.paused} />
        <button type="button" class="end" onClick={() => attempt(openSidePanel(tab.windowId).then(() => close()))}>
          Activity{running > 0 && ` (${running})`}
        </button>
      </footer>
    </>
  );
}

mount(Popup);
