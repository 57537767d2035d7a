import { useState } from "preact/hooks";
import type { Draft, RecordingState } from "../../../shared/protocol/page/recording.ts";
import { attempt } from "../connection.ts";
import { Card, TextBlock } from "../parts/card.tsx";
import { asName, OtherInputs, StepInput } from "./inputs.tsx";
import { ask } from "./link.ts";
import { Saved } from "./saved.tsx";
import { Step } from "./step.tsx";

type ReviewState = Extract<RecordingState, { phase: "review" }>;

function Result({ result, picking }: Pick<ReviewState, "result" | "picking">) {
  const choose = (label: string, how: "pick" | "wider" | "page" | "none") => (
    <button type="button" onClick={() => attempt(ask("chooseResult", { how }))}>
      {label}
    </button>
  );
  const told = !result
    ? "The last page’s address and title."
    : result.table
      ? "This table:"
      : result.preview
        ? "This text:"
        : "All the text of the last page.";
  return (
    <div class="stack ruled">
      <h3>What it returns</h3>
      <p role="status">{picking ? "Click it in the page." : told}</p>
      {!picking && result?.preview && <TextBlock label="What was picked" text={result.preview} />}
      <div class="row wrap">
        {!picking && choose(result?.preview ? "Pick again" : "Pick in the page", "pick")}
        {!picking && result?.canWiden && choose("Wider", "wider")}
        {result?.preview !== "" && choose("Whole page", "page")}
        {(picking || result) && choose("Nothing", "none")}
      </div>
    </div>
  );
}

/** It takes two clicks, as the task may have been long to do. */
function Discard() {
  const [asked, setAsked] = useState(false);
  return (
    <button
      type="button"
      class={asked ? "danger" : undefined}
      onClick={() => (asked ? attempt(ask("discard", {})) : setAsked(true))}
      onBlur={() => setAsked(false)}
    >
      {asked ? "Really discard" : "Discard"}
    </button>
  );
}

export function Review({ state }: { state: ReviewState }) {
  const { steps, warnings, saved } = state;
  const [draft, setDraft] = useState(state.draft);
  const [doing, setDoing] = useState<"editing" | "saving">();
  if (saved && !doing) return <Saved saved={saved} onEdit={() => setDoing("editing")} />;

  const change = (part: Partial<Draft>) => {
    setDraft({ ...draft, ...part });
    attempt(ask("edit", { ...draft, ...part }));
  };
  const save = (event: Event) => {
    event.preventDefault();
    setDoing("saving");
    const failed = (error: unknown) => (setDoing("editing"), Promise.reject(error));
    attempt(ask("save", {}).then(() => setDoing(undefined), failed));
  };
  const marks = { inputs: draft.inputs, onChange: (inputs: Draft["inputs"]) => change({ inputs }) };
  const writes = steps.some(({ n, wrote }) => wrote && !draft.removed.includes(n));
  return (
    <Card title="Your recording" tone="attention">
      <form class="stack" onSubmit={save}>
        {warnings.map((warning) => (
          <p key={warning} class="note">
            {warning}
          </p>
        ))}
        {steps.length === 0 && <p>Nothing was done. The tool can still read this page.</p>}
        <ol class="list steps" aria-label="Steps" hidden={steps.length === 0}>
          {steps.map((step) => {
            const removed = draft.removed.includes(step.n);
            const verb = removed ? "Keep" : "Remove";
            const toggle = () =>
              change({ removed: removed ? draft.removed.filter((n) => n !== step.n) : [...draft.removed, step.n] });
            const button = (
              <button type="button" class="link small" aria-label={`${verb}: ${step.words}`} onClick={toggle}>
                {verb}
              </button>
            );
            return (
              <Step key={step.n} step={step} removed={removed} aside={button}>
                {step.choices.map((choice) => (
                  <StepInput key={choice.name} step={step} choice={choice} {...marks} />
                ))}
              </Step>
            );
          })}
        </ol>
        <OtherInputs {...marks} />
        <Result result={state.result} picking={state.picking} />
        <label class="stack tight ruled">
          <span class="strong">Name</span>
          <input
            type="text"
            required
            pattern="[A-Za-z0-9_.\-]{1,93}"
            title="Letters from A to Z, digits and underscores"
            placeholder="create_issue"
            value={draft.name}
            onInput={({ currentTarget }) => change({ name: asName(currentTarget.value).toLowerCase() })}
          />
        </label>
        <label class="stack tight">
          <span class="strong">What it does, for an agent to read</span>
          <input
            type="text"
            required
            placeholder="Opens an issue in our tracker."
            value={draft.description}
            onInput={({ currentTarget }) => change({ description: currentTarget.value })}
          />
        </label>
        {!writes && (
          <label class="row">
            <input type="checkbox" checked={draft.readOnly} onChange={() => change({ readOnly: !draft.readOnly })} />
            It only reads, and changes nothing
          </label>
        )}
        <p class="muted small">The values above are kept in the tool’s file, as its example.</p>
        <div class="row">
          <Discard />
          <button type="submit" class="primary end" disabled={doing === "saving"}>
            {doing === "saving" ? "Saving and checking…" : "Save tool"}
          </button>
        </div>
      </form>
    </Card>
  );
}
