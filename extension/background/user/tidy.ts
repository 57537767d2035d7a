import { ignore } from "../../../shared/base/errors.ts";
import type { Engine } from "../../../shared/engine/engine.ts";
import type { AgentTabs } from "../tabs/agent-tabs.ts";

/** How long the group stays: after the last call, after the last client, and for clients to come back after a restart. */
const STAYS_MS = { idle: 120_000, alone: 1000, starting: 10_000 };

/** Shows the agents' group while they work, and clears up once they have stopped. */
export function tidyWhenIdle({ changes, controls: { calls, ownership } }: Engine, agents: AgentTabs): void {
  let state: "working" | keyof typeof STAYS_MS = "alone";
  let timer: ReturnType<typeof setTimeout> | undefined;
  const tidyIn = (ms: number) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      agents.dissolve().catch(ignore);
      if (state === "alone") agents.closePopups().catch(ignore);
    }, ms);
  };
  changes.on(() => {
    const now = calls.open.size > 0 ? "working" : ownership.clients.size > 0 ? "idle" : "alone";
    if (now === state) return;
    state = now;
    if (now !== "working") return tidyIn(STAYS_MS[now]);
    clearTimeout(timer);
    if (agents.resting) agents.gather().catch(ignore);
  });
  agents.lending.on(() => state !== "working" && tidyIn(STAYS_MS.idle));
  tidyIn(STAYS_MS.starting);
}
