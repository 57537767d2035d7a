import { CodedError } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { fitsBytes, wellFormedJson } from "../base/text.ts";

function tooDeep(value: unknown, levelsLeft: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((inner) => tooDeep(inner, levelsLeft - 1));
}

function tooLarge(what: "input" | "output", limit: string): CodedError {
  return new CodedError("too_large", `The ${what} is ${limit}. Make it smaller, or split the work over several calls.`);
}

export function requireFittingInput(input: unknown): void {
  if (tooDeep(input, LIMITS.valueDepth)) throw tooLarge("input", "more than 100 levels deep");
  if (!fitsBytes(JSON.stringify(input), LIMITS.valueBytes)) throw tooLarge("input", "over 1 MiB of JSON");
}

export function parseOutput(json: string): unknown {
  if (!fitsBytes(json, LIMITS.valueBytes)) throw tooLarge("output", "over 1 MiB of JSON");
  let output: unknown;
  try {
    output = JSON.parse(wellFormedJson(json));
  } catch {
    throw new CodedError("invalid_output", "The output is not JSON.");
  }
  if (tooDeep(output, LIMITS.valueDepth)) throw tooLarge("output", "more than 100 levels deep");
  return output;
}
