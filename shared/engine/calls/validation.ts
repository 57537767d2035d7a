import * as z from "zod";
import { ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import type { JsonSchema } from "../../protocol/shapes.ts";
import { checkValue, mayTakeLong } from "../../tools/schema.ts";
import type { LiveTool } from "../live-tools.ts";
import type { Services } from "../services.ts";
import { within } from "../../base/waiting.ts";
import type { Call, Ending } from "./call.ts";

/** No namespace has a space in it, so these workers never run a tool. */
const CHECKERS = "schema checks";
const UNFINISHED = `the check did not finish in ${TIMING.schemaCheckMs / 1000} s; a pattern in the schema may backtrack`;

const verdictSchema = z.object({ problem: z.string().nullable() });

/** `undefined` if the check did not finish. One that may take long runs in a worker, since every client shares the engine. */
async function check({ workers }: Services, schema: JsonSchema, value: unknown, signal?: AbortSignal) {
  if (!mayTakeLong(schema)) return checkValue(schema, value);
  const worker = await workers.take(CHECKERS).catch(ignore);
  if (!worker) return undefined;
  let verdict: z.infer<typeof verdictSchema> | undefined;
  try {
    const reply = worker.peer.call("checkValue", { schema, value }).catch(ignore);
    verdict = verdictSchema.safeParse(await within(reply, { ms: TIMING.schemaCheckMs, signal })).data;
    return verdict?.problem;
  } finally {
    if (verdict) workers.giveBack(worker, CHECKERS);
    else worker.peer.close();
  }
}

/** Why the tool must not get this input. A site checks its own, but a custom tool may rely on its schema. */
export async function inputProblem(services: Services, call: Call, { custom, spec }: LiveTool, input: unknown) {
  const problem = await check(services, spec.inputSchema, input, call.signal);
  if (problem !== undefined) return problem;
  if (custom) return UNFINISHED;
  call.trace.warn("schema_unchecked", `The input was not validated: ${UNFINISHED}.`);
  return null;
}

/** The ending once the output has been held against its schema. For a `page` tool a mismatch is only a warning. */
export async function withOutputChecked(
  services: Services,
  call: Call,
  { custom, spec }: LiveTool,
  ending: Ending,
): Promise<Ending> {
  if (ending.status !== "completed" || !custom || !spec.outputSchema) return ending;
  const problem = await check(services, spec.outputSchema, ending.output);
  if (problem === undefined) call.trace.warn("schema_unchecked", `The output was not validated: ${UNFINISHED}.`);
  if (!problem) return ending;
  const text = `output failed JSON Schema validation: ${problem}`;
  if (custom.entry.kind === "cdp") return { status: "error", code: "invalid_output", text };
  call.trace.warn("invalid_output", text);
  return ending;
}
