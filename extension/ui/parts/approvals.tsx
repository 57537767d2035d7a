import { useMemo, useState } from "preact/hooks";
import type { Approval } from "../../../shared/protocol/control.ts";
import { count } from "../../../shared/base/text.ts";
import { command } from "../connection.ts";
import { READ_ONLY_CAVEAT, revealed } from "../wording.ts";
import { Card, TextBlock } from "./card.tsx";
import { SteadyButton } from "./steady-button.tsx";
import { useNow } from "./use-now.ts";

/** Past this, the block scrolls, and the user is told how much there is. */
const FITS = { lines: 7, characters: 240 };

export function Countdown({ expiresAt }: { expiresAt: number }) {
  const seconds = Math.max(0, Math.ceil((expiresAt - useNow()) / 1000));
  return <p class="muted grow figures">{seconds} s left</p>;
}

function Question({ approval, behind }: { approval: Approval; behind: number }) {
  const [remember, setRemember] = useState(false);
  const isCell = approval.tool === "browser_repl";
  const text = useMemo(() => revealed(approval.arguments), [approval.arguments]);
  const lines = useMemo(() => text.split("\n").length, [text]);
  const what = isCell ? "Code" : "Arguments";
  const answer = (approved: boolean) =>
    command("answerApproval", { id: approval.id, approved, remember: approved && remember });
  return (
    <Card title="Allow this action?" tone="attention" aside={behind > 0 && <p class="tag">{behind} more waiting</p>}>
      <dl class="facts">
        <dt>Site</dt>
        <dd class="strong">{revealed(approval.site)}</dd>
        <dt>Tool</dt>
        <dd class="name">{revealed(approval.tool)}</dd>
        <dt>Agent</dt>
        <dd class="clamp">{revealed(approval.client)}</dd>
      </dl>
      <TextBlock label={what} text={text} />
      {(lines > FITS.lines || text.length > FITS.characters) && (
        <p class="muted small">
          {what}: {count(lines, "line")}, {count(text.length, "character")}. Scroll to read it all.
        </p>
      )}
      {approval.canRemember && (
        <label class="row">
          <input type="checkbox" checked={remember} onChange={(event) => setRemember(event.currentTarget.checked)} />
          Remember a yes for this tool, until it changes
        </label>
      )}
      <div class="row">
        <Countdown expiresAt={approval.expiresAt} />
        <button type="button" onClick={() => answer(false)}>
          Deny
        </button>
        <SteadyButton primary onClick={() => answer(true)}>
          Allow
        </SteadyButton>
      </div>
      <p class="muted small">{READ_ONLY_CAVEAT}</p>
    </Card>
  );
}

/** One question at a time. The key gives each new buttons, so neither focus nor a ticked box carries over. */
export function Approvals({ approvals }: { approvals: Approval[] }) {
  const [first] = approvals;
  return (
    <>
      <p class="unseen" role="status">
        {first && `${first.tool} on ${first.site} is waiting for your answer.`}
      </p>
      {first && <Question key={first.id} approval={first} behind={approvals.length - 1} />}
    </>
  );
}
