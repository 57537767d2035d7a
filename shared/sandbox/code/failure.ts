import { CodedError, type ErrorCode, isErrorCode, messageOf } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import type { ThrownError } from "../../protocol/shapes.ts";
import { cutBytes } from "../../base/text.ts";
import { inspect } from "./inspect.ts";
import { withAdvice } from "./no-node.ts";
import type { Scripts } from "./scripts.ts";

export interface Failure {
  error: ThrownError;
  code?: ErrorCode;
}

/** A helper's failure as its caller sees it: with the code in its message, and the stack of the call. */
export function errorForCaller(error: unknown, callStack: string): unknown {
  if (!(error instanceof Error)) return error;
  const shown =
    error instanceof CodedError
      ? Object.assign(new Error(`${error.code}: ${error.message}`), { code: error.code })
      : error;
  const frames = callStack.split("\n").filter((line) => /^\s+at /.test(line));
  // Not an assignment: the error may be the caller's own, and frozen.
  Reflect.set(shown, "stack", [`${shown.name}: ${shown.message}`, ...frames].join("\n"));
  return shown;
}

function readThrown(thrown: unknown): ThrownError & { code?: unknown } {
  try {
    if (!(thrown instanceof Error)) {
      return { name: "Error", message: typeof thrown === "string" ? thrown : inspect(thrown), stack: "" };
    }
    const { name, message, stack = "", code } = thrown as Error & { code?: unknown };
    return { name: `${name}`, message: withAdvice(`${message}`), stack: `${stack}`, code };
  } catch (problem) {
    return { name: "Error", message: `The thrown value could not be read: ${messageOf(problem)}`, stack: "" };
  }
}

/** Whatever code threw, with only the frames of its own files. */
export function describeFailure(thrown: unknown, scripts: Scripts): Failure {
  const read = readThrown(thrown);
  const name = cutBytes(read.name, 256);
  const message = cutBytes(read.message, LIMITS.errorTextBytes);
  const frames = scripts.ownFrames(read.stack).map(({ text }) => text);
  // The heading is short, so that a long message does not push the frames past the limit.
  const stack = [`${name}: ${cutBytes(message, LIMITS.consoleEntryChars)}`, ...frames].join("\n");
  return { error: { name, message, stack }, code: isErrorCode(read.code) ? read.code : undefined };
}
