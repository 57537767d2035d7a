import type { ControlState } from "../../../shared/protocol/control.ts";
import { thisBrowser } from "../browser.ts";

export function versionsDiffer({ bridge, version }: ControlState): boolean {
  return bridge.hostVersion !== undefined && bridge.hostVersion !== version;
}

/** What is wrong with the bridge, and the command that mends it. */
export function BridgeAdvice({ state }: { state: ControlState }) {
  const { bridge, version } = state;
  return (
    <>
      <p>
        {versionsDiffer(state)
          ? `This extension is version ${version}, but the bridge is ${bridge.hostVersion}. To match them, run:`
          : "MCP clients cannot reach this browser yet. In a terminal, run:"}
      </p>
      <code class="command">xwebmcp setup chrome --browser {thisBrowser()}</code>
      {!bridge.connected && (
        <p class="muted small">
          {bridge.problem && `Chrome says: ${bridge.problem} `}
          If you have run it already, <code>xwebmcp status</code> names the broken link.
        </p>
      )}
    </>
  );
}
