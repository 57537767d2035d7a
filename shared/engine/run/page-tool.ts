import { CodedError } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { until } from "../../base/waiting.ts";
import { originOf } from "../../policy/sites.ts";
import { type CompiledEvent, type PageOutcome, pageOutcomeSchema } from "../../protocol/page/frame.ts";
import type { Call } from "../call/call.ts";
import { NotStarted, staleRef } from "../call/endings.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { CustomTool } from "../catalog/custom-tool.ts";
import type { LiveTool } from "../catalog/live-tools.ts";

const COMPILED: CompiledEvent = "xwebmcp:compiled";

function refuse(error: unknown): never {
  throw error instanceof CodedError ? new NotStarted(error.code, error.message) : staleRef();
}

/** An expression for the tool's factory, padded so that a stack gives the lines and columns of its own file. */
async function factoryCode(catalog: Catalog, tool: CustomTool): Promise<string> {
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
async function compileByDebugger(call: Call, { tab, document, id }: LiveTool, code: string): Promise<void> {
  call.enter(tab);
  const connection = await tab.debugger.attach();
  const { page } = connection;
  const find = () => page.defaultContext(page.mainFrame());
  const context = await until(tab.changes, find, call.bounds(TIMING.answerMs));
  if (!context || document.peer.closed || originOf(page.siteOfContext(context)) !== document.url.origin)
    throw staleRef();
  const expression = `performance.dispatchEvent(new CustomEvent("${COMPILED}",{detail:{id:"${id}",factory:${code}}}))`;
  await connection.send("Runtime.evaluate", { expression, uniqueContextId: context.description.uniqueId });
}

/** Compiles the tool at its first run in a document. */
export async function runPageTool(
  catalog: Catalog,
  call: Call,
  live: LiveTool,
  tool: CustomTool,
  input: unknown,
  signal: AbortSignal,
) {
  const { id, document } = live;
  const request = { call: call.id, id, input, baseUrl: tool.entry.baseUrl ?? document.url.origin };
  const run = async (code?: string) =>
    pageOutcomeSchema.parse(await document.peer.call("runPageTool", { ...request, code }, { signal }));
  const is = (outcome: PageOutcome, state: string) => "state" in outcome && outcome.state === state;
  // Each further try follows the page's word that nothing ran.
  if (document.compiled.has(id)) {
    const outcome = await run();
    if (!is(outcome, "needs_code")) return outcome;
  }
  const code = await factoryCode(catalog, tool).catch(refuse);
  document.compiled.add(id);
  const outcome = await run(code);
  if (!is(outcome, "eval_refused")) return outcome;
  await compileByDebugger(call, live, code).catch(refuse);
  return run();
}
