import { useEffect, useState } from "preact/hooks";
import type { Activity } from "../../../shared/protocol/control.ts";
import type { Diagnostics, Step } from "../../../shared/protocol/shapes.ts";
import { attempt, query } from "../connection.ts";
import { TextBlock } from "../parts/card.tsx";
import { duration } from "../wording.ts";

function stepLine({ helper, line, ms, outcome }: Step): string {
  return `${helper}${line === null ? "" : ` (line ${line})`}: ${outcome}, ${duration(ms)}`;
}

export function CallDiagnostics({ call: { id, errorText } }: { call: Activity }) {
  const [diagnostics, setDiagnostics] = useState<Diagnostics | null>(null);
  useEffect(() => attempt(query("diagnostics", { id }).then(setDiagnostics)), [id]);
  const blocks = {
    Error: errorText,
    Stack: diagnostics?.error?.stack,
    Steps: diagnostics?.steps.map(stepLine).join("\n"),
    Console: diagnostics?.console.map(({ level, text }) => `[${level}] ${text}`).join("\n"),
    Page: diagnostics?.tab_url,
    "Invocation id": id,
  };
  return (
    <dl class="stack tight inset small">
      {Object.entries(blocks).map(
        ([label, text]) =>
          text && (
            <div key={label}>
              <dt class="muted">{label}</dt>
              <dd>
                <TextBlock label={label} text={text} />
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}
