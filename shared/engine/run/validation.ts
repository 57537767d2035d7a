import * as z from "zod";
import { ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { within } from "../../base/waiting.ts";
import type { JsonSchema, Verdict } from "../../protocol/shapes.ts";
import { judgeValue, mayTakeLong } from "../../tools/schema.ts";
import type { Call } from "../call/call.ts";
import type { Ending } from "../call/endings.ts";
import type { Startable } from "../catalog/live-tools.ts";
import type { Workers } from "./workers.ts";

/** These workers never run a tool. */
const CHECKERS = "schema checks";
const UNFINISHED = {
  outcome: "unchecked",
  problem: `the check did not finish in ${TIMING.schemaCheckMs / 1000} s; a pattern in the schema may backtrack`,
} as const;

const verdictSchema: z.ZodType<Verdict> = z.union([
  z.object({ outcome: z.literal("fits") }),
  z.object({ outcome: z.enum(["misfit", "pattern_miss", "unchecked"]), problem: z.string() }),
]);

/** A check that may take long runs in a worker, since every client shares the engine. */
async function judge(workers: Workers, schema: JsonSchema, value: unknown, signal?: AbortSignal): Promise<Verdict> {
  if (!mayTakeLong(schema)) return judgeValue(schema, value);
  const worker = await workers.take(CHECKERS).catch(ignore);
  if (!worker) return UNFINISHED;
  let verdict: Verdict | undefined;
  try {
    const reply = worker.peer.call("judgeValue", { schema, value }).catch(ignore);
    verdict = verdictSchema.safeParse(await within(reply, { ms: TIMING.schemaCheckMs, signal })).data;
    return verdict ?? UNFINISHED;
  } finally {
    if (verdict) workers.giveBack(worker, CHECKERS);
    else worker.peer.close();
  }
}

/** Why the tool must not get this input. A site checks its own, but a custom tool may rely on its schema. */
export async function inputProblem(workers: Workers, call: Call, { custom, spec }: Startable, input: unknown) {
  const verdict = await judge(workers, spec.inputSchema, input, call.signal);
  if (verdict.outcome === "fits") return null;
  if (custom || verdict.outcome === "misfit") return verdict.problem;
  if (verdict.outcome === "unchecked")
    call.trace.warn("schema_unchecked", `The input was not validated: ${verdict.problem}.`);
  else call.trace.warn("pattern_miss", `The site's tool was called although its schema objects: ${verdict.problem}`);
  return null;
}

/** The ending once the output has been held against its schema. For a `page` tool a mismatch is only a warning. */
export async function withOutputChecked(workers: Workers, call: Call, { custom, spec }: Startable, ending: Ending) {
  if (ending.status !== "completed" || !custom || !spec.outputSchema) return ending;
  const verdict = await judge(workers, spec.outputSchema, ending.output);
  if (verdict.outcome === "unchecked")
    call.trace.warn("schema_unchecked", `The output was not validated: ${verdict.problem}.`);
  if (verdict.outcome === "fits" || verdict.outcome === "unchecked") return ending;
  const text = `output failed JSON Schema validation: ${verdict.problem}`;
  if (custom.entry.kind === "cdp") return { status: "error", code: "invalid_output", text } satisfies Ending;
  call.trace.warn("invalid_output", text);
  return ending;
}
