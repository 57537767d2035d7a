import type { CompiledEvent, PageOutcome } from "../../protocol/frame.ts";
import { LIMITS } from "../../base/limits.ts";
import type { ModelContext, ToolToRegister } from "./model-context.ts";
import { failure, returned, show } from "./outcome.ts";
import { hear, listen, tell } from "./worlds.ts";

/** Gives a `page` tool's `execute`, closed over one call's console and timer. */
type ToolFactory = (
  console: Console,
  setTimeout: (handler: () => void, ms?: number, ...rest: unknown[]) => number,
) => (input: unknown, context: { signal: AbortSignal }) => unknown;

const COMPILED: CompiledEvent = "xwebmcp:compiled";
const CAPTURED_LEVELS = ["log", "info", "debug", "warn", "error", "trace"] as const;
/** A timer this short, left behind by a tool, is taken for the navigation that follows its result. */
const LINGER_LIMIT_MS = 300;
// oxlint-disable-next-line no-eval -- compiling a tool in its page is the purpose
const globalEval: (code: string) => unknown = globalThis.eval;

function consoleFor(call: string): Console {
  const captured: Console = { ...console };
  let entries = 0;
  for (const level of CAPTURED_LEVELS) {
    captured[level] = (...values: unknown[]) => {
      if (entries++ > LIMITS.consoleEntries) return;
      const text = values.map(show).join(" ");
      tell("print", { call, level, text: text.slice(0, LIMITS.consoleEntryChars + 1) });
    };
  }
  return captured;
}

async function runTool(factory: ToolFactory, call: string, input: unknown, signal: AbortSignal): Promise<PageOutcome> {
  let lastTimerDue = 0;
  try {
    const execute = factory(consoleFor(call), (handler, ms = 0, ...rest) => {
      if (ms <= LINGER_LIMIT_MS) lastTimerDue = Math.max(lastTimerDue, performance.now() + ms);
      return setTimeout(handler, ms, ...rest);
    });
    const outcome = returned(await execute(input, { signal }));
    const lingerMs = lastTimerDue - performance.now();
    return lingerMs > 0 ? { ...outcome, lingerMs } : outcome;
  } catch (error) {
    return failure(error);
  }
}

function servePageTools(signal: AbortSignal): void {
  const factories = new Map<string, ToolFactory>();
  const running = new Map<string, AbortController>();
  const keepCompiled = (event: Event) => {
    const { id, factory } = (event as CustomEvent<{ id: string; factory: ToolFactory }>).detail;
    factories.set(id, factory);
  };
  listen(COMPILED, keepCompiled, { signal });
  hear("abort", ({ call }) => running.get(call)?.abort());
  hear(
    "run",
    ({ call, id, input, code }) => {
      const reply = (outcome: PageOutcome) => tell("ran", { call, outcome });
      try {
        if (code) factories.set(id, globalEval(code) as ToolFactory);
      } catch (error) {
        return reply(error instanceof SyntaxError ? failure(error) : { state: "eval_refused" });
      }
      const factory = factories.get(id);
      if (typeof factory !== "function") return reply({ state: code ? "eval_refused" : "needs_code" });
      const controller = new AbortController();
      running.set(call, controller);
      void runTool(factory, call, input, controller.signal).then((outcome) => {
        running.delete(call);
        reply(outcome);
      });
    },
    signal,
  );
}

let siteToolRuns = 0;

/** Chrome drops a site tool's thrown message and its result's type, and may lose a result to a navigation. */
function observed(tool: ToolToRegister): ToolToRegister {
  const { name, execute } = tool as { name: string; execute: unknown };
  if (typeof execute !== "function") return tool;
  const reporting = async (...args: unknown[]) => {
    const run = ++siteToolRuns;
    tell("siteToolStarted", { run, name, input: JSON.stringify(args[0]) });
    try {
      const value: unknown = await Reflect.apply(execute, undefined, args);
      tell("siteToolRan", { run, outcome: returned(value) });
      return value;
    } catch (error) {
      tell("siteToolRan", { run, outcome: failure(error) });
      throw error;
    }
  };
  // Over an empty target, so that a frozen tool, or one with private fields, reads as it would have.
  return new Proxy({} as ToolToRegister, { get: (_, key) => (key === "execute" ? reporting : Reflect.get(tool, key)) });
}

function observeSiteTools(): void {
  const prototype = (globalThis as { ModelContext?: { prototype: ModelContext } }).ModelContext?.prototype;
  if (!prototype) return;
  prototype.registerTool = new Proxy(prototype.registerTool, {
    apply: (register, self, [tool, ...rest]) =>
      Reflect.apply(register, self, [typeof tool === "object" && tool ? observed(tool) : tool, ...rest]),
  });
}

/** Runs in each granted document's main world, and again there after the extension restarts. */
export function startMainWorld(): void {
  const replacedAnother = tell("retire", null);
  if (!replacedAnother) observeSiteTools();
  const life = new AbortController();
  hear("retire", () => life.abort(), life.signal);
  if (window === top) servePageTools(life.signal);
}
