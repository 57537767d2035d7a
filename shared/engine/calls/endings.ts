import { CodedError, type ErrorCode, messageOf } from "../../base/errors.ts";
import type { ThrownError } from "../../protocol/shapes.ts";
import type { Ending } from "./call.ts";
import { parseOutput } from "./values.ts";

/** The tool never started, though that was learned only from the page. */
export class NotStarted extends CodedError {}

export function staleRef(): NotStarted {
  return new NotStarted(
    "tool_not_found",
    "That tool is gone: its page or its definition has changed. Call list_tools again.",
  );
}

export function failed(error: unknown): Ending {
  return { status: "error", code: error instanceof CodedError ? error.code : undefined, text: messageOf(error) };
}

export function threw(thrown: ThrownError, code?: ErrorCode): Ending {
  return {
    status: "error",
    code,
    text: thrown.name === "Error" ? thrown.message : `${thrown.name}: ${thrown.message}`,
    thrown,
  };
}

export function returned(json: string): Ending {
  try {
    return { status: "completed", output: parseOutput(json) };
  } catch (error) {
    return failed(error);
  }
}
