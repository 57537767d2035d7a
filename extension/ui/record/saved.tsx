import { useState } from "preact/hooks";
import type { Choice, SavedTool, Trial } from "../../../shared/protocol/page/recording.ts";
import { goToTab } from "../browser.ts";
import { attempt } from "../connection.ts";
import { Card, TextBlock } from "../parts/card.tsx";
import { ask } from "./link.ts";

const PROOFS: Record<SavedTool["proof"]["status"], [tone: string, words: string]> = {
  passed: ["good", "Checked: it ran to its end in a new tab."],
  passed_to_write: ["good", "Checked in a new tab, up to the step that may change something."],
  failed: ["bad", "It failed its check."],
  unchecked: ["warn", "Not checked."],
};

interface FieldProps {
  input: SavedTool["inputs"][number];
  value: Choice["value"];
  onChange: (value: Choice["value"]) => void;
}

function Field({ input: { name, secret }, value, onChange }: FieldProps) {
  if (typeof value === "boolean") {
    return (
      <label class="row name">
        <input type="checkbox" checked={value} onChange={() => onChange(!value)} />
        {name}
      </label>
    );
  }
  const text = [value].flat().join("\n");
  const onInput = ({ currentTarget }: { currentTarget: { value: string } }) =>
    onChange(Array.isArray(value) ? currentTarget.value.split("\n") : currentTarget.value);
  return (
    <label class="stack tight">
      <span class="name">{name}</span>
      {secret ? (
        <input type="password" autocomplete="off" value={text} onInput={onInput} />
      ) : (
        <textarea dir="auto" value={text} onInput={onInput} />
      )}
    </label>
  );
}

export function Saved({ saved, onEdit }: { saved: SavedTool; onEdit: () => void }) {
  const { tool, file, readOnly, inputs, proof } = saved;
  const [input, setInput] = useState(Object.fromEntries(inputs.map(({ name, value }) => [name, value])));
  const [trial, setTrial] = useState<Trial | "running">();
  const [tone, words] = PROOFS[proof.status];
  const run = (event: Event) => {
    event.preventDefault();
    setTrial("running");
    attempt(ask("tryTool", { input }).then(setTrial, (error: unknown) => (setTrial(undefined), Promise.reject(error))));
  };
  return (
    <Card title="Tool saved" tone="attention">
      <div class="stack tight">
        <p class="name">{tool}</p>
        <p class="muted small path">{file}</p>
      </div>
      <p class={`status ${tone}`}>{words}</p>
      {proof.message && <TextBlock label="What the check found" text={proof.message} />}
      <form class="stack ruled" onSubmit={run}>
        <h3>Try it</h3>
        {inputs.map((each) => (
          <Field
            key={each.name}
            input={each}
            value={input[each.name] ?? ""}
            onChange={(value) => setInput({ ...input, [each.name]: value })}
          />
        ))}
        <div class="row">
          <p class="muted small grow">
            {readOnly ? "It runs in a tab of its own." : "This does the task for real, in a tab of its own."}
          </p>
          <button type="submit" class="primary" disabled={trial === "running"}>
            {trial === "running" ? "Running…" : "Run it"}
          </button>
        </div>
        <div class="stack" role="status">
          {typeof trial === "object" && (
            <>
              <div class="row">
                <p class={`status grow ${trial.worked ? "good" : "bad"}`}>
                  {trial.worked ? "It worked." : "It did not work."}
                </p>
                {trial.tabId !== undefined && (
                  <button type="button" class="link" onClick={() => attempt(goToTab(trial.tabId ?? 0))}>
                    Show its tab
                  </button>
                )}
              </div>
              <TextBlock label="What it returned" text={trial.text} />
            </>
          )}
        </div>
      </form>
      <div class="row ruled">
        <button type="button" onClick={onEdit}>
          Change it
        </button>
        <button type="button" class="end" onClick={() => attempt(ask("discard", {}))}>
          Finish
        </button>
      </div>
    </Card>
  );
}
