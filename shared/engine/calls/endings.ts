import { CodedError, type ErrorCode, messageOf } from "../../api/errors.ts";
import type { ThrownError } from "../../api/shapes.ts";
import { checkValue } from "../../tools/schema.ts";
import type { LiveTool } from "../live-tools.ts";
import type { Call, Ending } from "./call.ts";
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

export function returned(call: Call, { custom, spec }: LiveTool, json: string): Ending {
  try {
    const output = parseOutput(json);
    const problem = custom && spec.outputSchema && checkValue(spec.outputSchema, output);
    const text = `output failed JSON Schema validation: ${problem}`;
    if (problem && custom.entry.kind === "cdp") return { status: "error", code: "invalid_output", text };
    if (problem) call.trace.warn("invalid_output", text);
    return { status: "completed", output };
  } catch (error) {
    return failed(error);
  }
}
