import type { ControlState } from "../../../shared/protocol/control.ts";
import logo from "../logo.svg";

function summary(state: ControlState | null): [tone: string, text: string] {
  if (!state) return ["idle", "Connecting…"];
  if (!state.bridge.connected) return ["bad", "Bridge not connected"];
  return state.paused ? ["warn", "Stopped"] : ["good", "Bridge connected"];
}

/** Without a `title` it shows the product's name and logo. */
export function Header({ state, title }: { state: ControlState | null; title?: string }) {
  const [tone, text] = summary(state);
  return (
    <header class="row">
      {!title && <img src={logo} alt="" width="22" height="22" />}
      <h1 class="grow">{title ?? "xwebmcp"}</h1>
      <p class={`status ${tone}`} role="status">
        {text}
      </p>
    </header>
  );
}
