import type { Ask } from "../../../shared/protocol/control.ts";
import { sayYes } from "../browser.ts";
import { attempt, command } from "../connection.ts";
import { wordsOf } from "../wording.ts";
import { Countdown } from "./approvals.tsx";
import { Card, TextBlock } from "./card.tsx";
import { SteadyButton } from "./steady-button.tsx";

function Question({ ask }: { ask: Ask }) {
  const { title, text, quote, yes, no } = wordsOf(ask);
  const answer = (approved: boolean) => command("answerApproval", { id: ask.id, approved, remember: false });
  const agree = () =>
    ask.kind === "tab" ? attempt(sayYes({ origin: ask.origin, lend: ask.tabId, question: ask.id })) : answer(true);
  const runaway = ask.kind === "runaway";
  return (
    <Card title={title} tone={runaway ? "warn" : "attention"}>
      <p>{text}</p>
      {quote &&
        (ask.kind === "file" ? <TextBlock label="File" text={quote} /> : <blockquote dir="auto">{quote}</blockquote>)}
      <div class="row wrap">
        {!runaway && <Countdown expiresAt={ask.expiresAt} />}
        <div class="row end">
          {runaway ? (
            <SteadyButton onClick={() => answer(false)}>{no}</SteadyButton>
          ) : (
            <button type="button" onClick={() => answer(false)}>
              {no}
            </button>
          )}
          <SteadyButton primary onClick={agree}>
            {yes}
          </SteadyButton>
        </div>
      </div>
    </Card>
  );
}

/** One at a time, like approvals. */
export function Asks({ asks: [first] }: { asks: Ask[] }) {
  return first ? <Question key={first.id} ask={first} /> : null;
}
