import type { ComponentChildren } from "preact";
import type { ShownStep } from "../../../shared/protocol/page/recording.ts";

interface StepProps {
  step: ShownStep;
  removed?: boolean;
  aside?: ComponentChildren;
  children?: ComponentChildren;
}

export function Step({ step: { words, detail, secret, wrote, problem }, removed, aside, children }: StepProps) {
  return (
    <li class={removed ? "removed" : undefined}>
      <div class="grow stack tight">
        <div class="row top">
          <p class="grow words" dir="auto">
            {words}
          </p>
          {aside}
        </div>
        {!removed && (
          <>
            {detail !== undefined && (
              <p class="value clamp" dir="auto">
                {detail}
              </p>
            )}
            {secret && <p class="muted small">A secret. It is not kept, and is asked for each time.</p>}
            {wrote && <span class="tag warn start">Sends data</span>}
            {problem && <p class="note small">{problem}</p>}
            {children}
          </>
        )}
      </div>
    </li>
  );
}
