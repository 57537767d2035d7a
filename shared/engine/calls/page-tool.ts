import { CodedError } from "../../base/errors.ts";
import { type CompiledEvent, type PageOutcome, pageOutcomeSchema } from "../../protocol/frame.ts";
import { originOf } from "../../policy/sites.ts";
import type { CustomTool } from "../catalog.ts";
import type { Frame } from "../frames.ts";
import { ANSWER_MS } from "../navigation.ts";
import type { Services } from "../services.ts";
import { until } from "../../base/waiting.ts";
import type { Call } from "./call.ts";
import { NotStarted, staleRef } from "./endings.ts";

const COMPILED: CompiledEvent = "xwebmcp:compiled";

function refuse(error: unknown): never {
  throw error instanceof CodedError ? new NotStarted(error.code, error.message) : staleRef();
}

/** An expression for the tool's factory, padded so that a stack gives the lines and columns of its own file. */
async function factoryCode({ catalog }: Services, tool: CustomTool): Promise<string> {
  const { body } = tool.entry;
  if (!body) throw new NotStarted("invalid_tool", `${tool.fullName} has no body. Install it again.`);
  const source = body.text === undefined ? await catalog.sourceOf(tool) : "";
  const before = source.slice(0, body.start);
  const lineStart = before.lastIndexOf("\n") + 1;
  const padding = before.slice(0, lineStart).replace(/[^\n]+/g, "") + " ".repeat(before.length - lineStart);
  const text = padding + (body.text ?? source.slice(body.start, body.end));
  const execute = body.form === "method" ? `Object.values({${text}\n})[0]` : `(${text}\n)`;
  return `((console,setTimeout)=>${execute})\n//# sourceURL=${encodeURI(tool.file.file)}\n`;
}

/** For a page whose policy forbids `eval`. */
async function compileByDebugger(call: Call, frame: Frame, id: string, code: string): Promise<void> {
  const tab = call.enter(frame.tabId);
  const connection = await tab.attach();
  const { page } = connection;
  const find = () => page.defaultContext(page.mainFrame());
  const context = await until(tab.changes, find, { ms: ANSWER_MS, signal: call.signal });
  if (!context || frame.peer.closed || originOf(page.siteOfContext(context)) !== frame.url.origin) throw staleRef();
  const expression = `performance.dispatchEvent(new CustomEvent("${COMPILED}",{detail:{id:"${id}",factory:${code}}}))`;
  await connection.send("Runtime.evaluate", { expression, uniqueContextId: context.description.uniqueId });
}

/** Compiles the tool at its first run in a document. */
export async function runPageTool(
  services: Services,
  call: Call,
  frame: Frame,
  tool: CustomTool,
  input: unknown,
  signal: AbortSignal,
) {
  const { id } = tool.entry;
  const run = async (code?: string) =>
    pageOutcomeSchema.parse(await frame.peer.call("runPageTool", { call: call.id, id, input, code }, { signal }));
  const is = (outcome: PageOutcome, state: string) => "state" in outcome && outcome.state === state;
  // Each further try follows the page's word that nothing ran.
  if (frame.compiled.has(id)) {
    const outcome = await run();
    if (!is(outcome, "needs_code")) return outcome;
  }
  const code = await factoryCode(services, tool).catch(refuse);
  frame.compiled.add(id);
  const outcome = await run(code);
  if (!is(outcome, "eval_refused")) return outcome;
  await compileByDebugger(call, frame, id, code).catch(refuse);
  return run();
}
