import type { Diagnostics, ReplResult, Result } from "../../../shared/protocol/shapes.ts";

const ADVICE = "It may or may not have taken effect, and it was not sent again. Check the page before you repeat it.";

export function lostMessage(cause: string): string {
  return `${cause} ${ADVICE}`;
}

/** All that a client can tell by itself of a failed call. Tab 0 is one that it was never told. */
export function clientDiagnostics(message: string, startedAt: number, tabId = 0, tabUrl = ""): Diagnostics {
  const finishedAt = Date.now();
  return {
    error: { name: "Error", message, stack: "" },
    console: [],
    steps: [],
    timing: {
      started_at: new Date(startedAt).toISOString(),
      finished_at: new Date(finishedAt).toISOString(),
      duration_ms: finishedAt - startedAt,
    },
    tab_id: tabId,
    tab_url: tabUrl,
  };
}

/** For an invocation whose end was not seen, and so neither its id. */
export function lostInvocation(cause: string, startedAt: number, tabId?: number): Result {
  const message = lostMessage(cause);
  return {
    invocation_id: "unknown",
    status: "error",
    code: "outcome_unknown",
    error_text: message,
    tab_id: tabId,
    diagnostics: clientDiagnostics(message, startedAt, tabId),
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
