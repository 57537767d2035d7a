export const ERROR_CODES = [
  "invalid_input",
  "invalid_output",
  "invalid_tool",
  "tool_not_found",
  "custom_tool_conflict",
  "page_required",
  "tab_not_found",
  "tab_not_allowed",
  "tab_busy",
  "site_not_granted",
  "site_not_allowed",
  "command_not_allowed",
  "path_not_allowed",
  "dialog_open",
  "debugger_unavailable",
  "outcome_unknown",
  "stopped_by_user",
  "denied_by_user",
  "too_large",
  "unsupported",
  "browser_not_connected",
  "ambiguous_profile",
  "ambiguous_target",
  "target_not_found",
  "stale_target",
  "input_mismatch",
  "step_failed",
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

export function isErrorCode(value: unknown): value is ErrorCode {
  return ERROR_CODES.some((code) => code === value);
}

/** A failure with one of the public codes. Its message says what to do next, and never holds a call's input. */
export class CodedError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is CodedError {
  return error instanceof CodedError && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For a promise whose failure is reported elsewhere, or changes nothing. */
export function ignore(): void {}
