import { attention } from "../../shared/engine/serve/control-state.ts";
import type { Engine } from "../../shared/engine/engine.ts";
import { throttled } from "./throttle.ts";

function badgeFor({ paused, waiting, running }: ReturnType<typeof attention>) {
  if (paused) return { text: "off", color: "#b3261e", title: "xwebmcp: agents are stopped" };
  if (waiting > 0)
    return { text: String(Math.min(waiting, 99)), color: "#b45309", title: `xwebmcp: ${waiting} waiting for you` };
  if (running) return { text: "•••", color: "#3b45d1", title: "xwebmcp: an agent is working" };
  return { text: "", color: "#3b45d1", title: "xwebmcp" };
}

export function showBadge({ changes, controls }: Engine): void {
  let shown: string | undefined;
  const update = () => {
    const { text, color, title } = badgeFor(attention(controls));
    if (title === shown) return;
    shown = title;
    void chrome.action.setBadgeBackgroundColor({ color });
    void chrome.action.setBadgeText({ text });
    void chrome.action.setTitle({ title });
  };
  changes.on(throttled(100, update));
  update();
}
