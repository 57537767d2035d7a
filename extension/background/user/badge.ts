import { attention } from "../../../shared/engine/serve/control-state.ts";
import type { Engine } from "../../../shared/engine/engine.ts";
import type { Bridge } from "../bridge.ts";
import { throttled } from "../throttle.ts";

function badgeFor({ paused, waiting, running }: ReturnType<typeof attention>, connected: boolean) {
  if (!connected) return { text: "!", color: "#b3261e", title: "xwebmcp: the bridge is not connected" };
  if (paused) return { text: "off", color: "#b3261e", title: "xwebmcp: agents are stopped" };
  if (waiting > 0)
    return { text: String(Math.min(waiting, 99)), color: "#b45309", title: `xwebmcp: ${waiting} waiting for you` };
  if (running) return { text: "•••", color: "#3b45d1", title: "xwebmcp: an agent is working" };
  return { text: "", color: "#3b45d1", title: "xwebmcp" };
}

export function showBadge({ changes, controls }: Engine, bridge: Bridge): void {
  let shown: string | undefined;
  const update = () => {
    const { text, color, title } = badgeFor(attention(controls), bridge.status.connected);
    if (title === shown) return;
    shown = title;
    void chrome.action.setBadgeBackgroundColor({ color });
    void chrome.action.setBadgeText({ text });
    void chrome.action.setTitle({ title });
  };
  const soon = throttled(100, update);
  changes.on(soon);
  soon();
}
