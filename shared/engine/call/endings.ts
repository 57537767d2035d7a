import { CodedError, type ErrorCode, messageOf } from "../../base/errors.ts";
import type { ResultStatus, ThrownError } from "../../protocol/shapes.ts";
import { parseOutput } from "../../tools/values.ts";

export interface Ending {
  status: ResultStatus;
  output?: unknown;
  code?: ErrorCode;
  text?: string;
  thrown?: ThrownError;
}

export const COMPLETED: Ending = { status: "completed" };
export const CANCELED: Ending = { status: "canceled", text: "The caller cancelled this call." };
export const STOPPED: Ending = {
  status: "canceled",
  code: "stopped_by_user",
  text: "The user stopped this call. Ask them before trying again.",
};

export function unknownOutcome(cause: string): Ending {
  const text = `${cause} It may or may not have taken effect: check the page before trying again.`;
  return { status: "error", code: "outcome_unknown", text };
}

export function failed(error: unknown): Ending {
  return { status: "error", code: error instanceof CodedError ? error.code : undefined, text: messageOf(error) };
}

export function threw(thrown: ThrownError, code?: ErrorCode): Ending {
  const text = thrown.name === "Error" ? thrown.message : `${thrown.name}: ${thrown.message}`;
  return { status: "error", code, text, thrown };
}

export function returned(json: string): Ending {
  try {
    return { status: "completed", output: parseOutput(json) };
  } catch (error) {
    return failed(error);
  }
}

/** Why a wait inside a call that has ended was cut short. */
export class CallEnded extends CodedError {
  constructor({ code = "outcome_unknown", text = "The call has ended." }: Ending) {
    super(code, text);
  }
}

/** The tool never started, though that was learned only from the page. */
export class NotStarted extends CodedError {}

export function staleRef(): NotStarted {
  const message = "That tool is gone: its page or its definition has changed. Call list_tools again.";
  return new NotStarted("tool_not_found", message);
}
