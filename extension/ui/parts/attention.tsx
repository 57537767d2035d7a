import type { StateProps } from "../mount.tsx";
import { Approvals } from "./approvals.tsx";
import { Asks } from "./asks.tsx";
import { BridgeAdvice, versionsDiffer } from "./bridge-advice.tsx";
import { Card } from "./card.tsx";
import { Handovers } from "./handovers.tsx";
import { Requests } from "./requests.tsx";

/** All that waits for the user, most urgent first. It heads both the popup and the side panel. */
export function Attention({ state }: StateProps) {
  return (
    <>
      <Approvals approvals={state.approvals} />
      <Asks asks={state.asks} />
      <Handovers handovers={state.handovers} />
      {state.paused && (
        <Card title="Agents are stopped" tone="warn">
          <p>Every call is refused until you resume.</p>
        </Card>
      )}
      {(!state.bridge.connected || versionsDiffer(state)) && (
        <Card title={state.bridge.connected ? "Versions differ" : "Connect the bridge"} tone="bad">
          <BridgeAdvice state={state} />
        </Card>
      )}
      <Requests requests={state.requests} />
    </>
  );
}
