import type { ReplResult, Result } from "../../shared/api/shapes.ts";

const ADVICE = "It may or may not have taken effect, and it was not sent again. Check the page before you repeat it.";

export function lostMessage(cause: string): string {
  return `${cause} ${ADVICE}`;
}

/** For an invocation whose end was not seen. The browser never told its id or its tab. */
export function lostInvocation(cause: string, startedAt: number, tabId?: number): Result {
  const message = lostMessage(cause);
  const finishedAt = Date.now();
  return {
    invocation_id: "unknown",
    status: "error",
    code: "outcome_unknown",
    error_text: message,
    tab_id: tabId,
    diagnostics: {
      error: { name: "Error", message, stack: "" },
      console: [],
      steps: [],
      timing: {
        started_at: new Date(startedAt).toISOString(),
        finished_at: new Date(finishedAt).toISOString(),
        duration_ms: finishedAt - startedAt,
      },
      tab_id: tabId ?? 0,
      tab_url: "",
    },
  };
}

export function lostCell(cause: string, startedAt: number, replId = "unknown"): ReplResult {
  return {
    success: false,
    repl_id: replId,
    content: [],
    content_truncated: false,
    duration_ms: Date.now() - startedAt,
    code: "outcome_unknown",
    error: lostMessage(cause),
  };
}
