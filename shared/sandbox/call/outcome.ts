import { CodedError } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import type { RunOutcome } from "../../protocol/runner.ts";
import { fitsBytes } from "../../base/text.ts";
import { describeFailure } from "../code/failure.ts";
import { toJson } from "../step/plain.ts";
import type { Scripts } from "../code/scripts.ts";

function outputJson(output: unknown): string {
  let json: string;
  try {
    json = toJson(output) ?? "null";
  } catch (error) {
    // Told by the words of V8 and QuickJS, since a getter or `toJSON` can throw the same kinds of error.
    const says = (words: RegExp) => error instanceof Error && words.test(error.message);
    if (says(/call stack size|stack overflow|invalid string length|string too long/i)) {
      throw new CodedError("too_large", "The output is too large or deep. Return less.");
    }
    const bigint = says(/serialize a BigInt/);
    if (!bigint && !says(/circular (structure|reference)/)) throw error;
    const fault = bigint ? "holds a bigint" : "refers to itself";
    throw new CodedError("invalid_output", `The output is not JSON: it ${fault}. Return plain data.`);
  }
  if (fitsBytes(json, LIMITS.valueBytes)) return json;
  throw new CodedError("too_large", "The output is over 1 MiB of JSON. Return less, or return it in pages.");
}

/** Runs code until it settles or is cancelled. The code's own abort listeners run first. */
export function outcomeOf(run: () => unknown, signal: AbortSignal, scripts: Scripts): Promise<RunOutcome> {
  return new Promise<unknown>((resolve, reject) => {
    signal.addEventListener("abort", () => reject(new Error("The call was cancelled.")));
    Promise.resolve(run()).then(resolve, reject);
  })
    .then((output) => ({ json: outputJson(output) }))
    .catch((thrown) => describeFailure(thrown, scripts));
}
