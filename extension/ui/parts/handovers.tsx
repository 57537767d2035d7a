import type { Handover } from "../../../shared/protocol/control.ts";
import { goToTab } from "../browser.ts";
import { attempt, command } from "../connection.ts";
import { Card } from "./card.tsx";
import { SteadyButton } from "./steady-button.tsx";

export function Handovers({ handovers }: { handovers: Handover[] }) {
  if (handovers.length === 0) return null;
  return (
    <Card title="Your turn" tone="attention">
      <ul class="list">
        {handovers.map(({ id, client, tabId, site, message, waiting }) => (
          <li key={id} class="stack">
            <p>
              <bdi>{client}</bdi> handed you a tab{site !== "" && " on "}
              <strong>{site}</strong>
              {message === "" ? "." : " and says:"}
            </p>
            {message !== "" && <blockquote dir="auto">{message}</blockquote>}
            <div class="row">
              <p class="muted grow">{waiting && "No agent can see it until Done."}</p>
              <button type="button" onClick={() => attempt(goToTab(tabId))}>
                Go to tab
              </button>
              <SteadyButton primary onClick={() => command("finishHandover", { id })}>
                Done
              </SteadyButton>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}
