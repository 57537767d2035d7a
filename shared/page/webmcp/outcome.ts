import type { PageOutcome } from "../../protocol/page/frame.ts";
import { LIMITS } from "../../base/limits.ts";

/** A timer this short, left behind by a tool, is taken for the navigation that follows its result. */
export const LINGER_LIMIT_MS = 300;

const { stringify } = JSON;
const OUR_FRAME = /^\s+at .*(chrome-extension:|xwebmcp-frame)/;

export function failure(thrown: unknown): Extract<PageOutcome, { error: unknown }> {
  const { name, message, stack } = Object(thrown) as Partial<Record<"name" | "message" | "stack", unknown>>;
  const lines = typeof stack === "string" ? stack.split("\n") : [];
  return {
    error: {
      name: typeof name === "string" ? name : "Error",
      message: (typeof message === "string" ? message : show(thrown)).slice(0, LIMITS.valueBytes),
      stack: lines
        .filter((line) => !OUR_FRAME.test(line))
        .join("\n")
        .slice(0, LIMITS.valueBytes),
    },
  };
}

export function returned(value: unknown): PageOutcome {
  try {
    const json = stringify(value) ?? "null";
    if (json.length <= LIMITS.valueBytes) return { json };
    return { ...failure("The output is over 1 MiB of JSON. Return less, or a page at a time."), code: "too_large" };
  } catch (error) {
    return { ...failure(`The output is not JSON: ${failure(error).error.message}`), code: "invalid_output" };
  }
}

export function show(value: unknown): string {
  try {
    if (value instanceof Error) return value.stack ?? value.message;
    return typeof value === "object" ? stringify(value) : String(value as string);
  } catch {
    return Object.prototype.toString.call(value);
  }
}
