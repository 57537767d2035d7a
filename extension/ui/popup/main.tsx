import { useEffect, useState } from "preact/hooks";
import { type ActiveTab, openSetupGuide, openSidePanel, watchActiveTab } from "../browser.ts";
import { attempt } from "../connection.ts";
import { mount, type StateProps } from "../mount.tsx";
import { Attention } from "../parts/attention.tsx";
import { StopButton } from "../parts/stop-button.tsx";
import { CurrentTab } from "./current-tab.tsx";
import { Namespaces } from "./namespaces.tsx";
import { ProfileName } from "./profile-name.tsx";
import { SiteAccess } from "./site-access.tsx";

function Popup({ state }: StateProps) {
  const [tab, setTab] = useState<ActiveTab | null>(null);
  useEffect(() => watchActiveTab(setTab), []);
  const running = state.activity.filter(({ status }) => status === "running").length;
  return (
    <>
      <main>
        <Attention state={state} />
        {tab && <CurrentTab key={tab.id} state={state} tab={tab} />}
        <SiteAccess state={state} />
        <Namespaces state={state} />
        <ProfileName key={state.profile.name} name={state.profile.name} />
      </main>
      <footer class="row">
        <StopButton paused={state.paused} />
        <button type="button" onClick={() => tab && attempt(openSidePanel(tab.windowId).then(() => window.close()))}>
          Activity{running > 0 && ` (${running})`}
        </button>
        <button type="button" class="link end" onClick={() => attempt(openSetupGuide())}>
          Set-up guide
        </button>
      </footer>
    </>
  );
}

mount(Popup);
