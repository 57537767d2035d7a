import type { CompiledEvent, PageOutcome } from "../../protocol/page/frame.ts";
import { LIMITS } from "../../base/limits.ts";
import { failure, LINGER_LIMIT_MS, returned, show } from "./outcome.ts";
import { startSiteTools } from "./polyfills.ts";
import { hear, listen, serve, tell } from "./worlds.ts";

type Context = { signal: AbortSignal; baseUrl: string };

/** Gives a `page` tool's `execute`, closed over one call's console and timer. */
type ToolFactory = (
  console: Console,
  setTimeout: (handler: () => void, ms?: number, ...rest: unknown[]) => number,
) => (input: unknown, context: Context) => unknown;

const COMPILED: CompiledEvent = "xwebmcp:compiled";
const CAPTURED_LEVELS = ["log", "info", "debug", "warn", "error", "trace"] as const;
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

async function runTool(factory: ToolFactory, call: string, input: unknown, context: Context): Promise<PageOutcome> {
  let lastTimerDue = 0;
  try {
    const execute = factory(consoleFor(call), (handler, ms = 0, ...rest) => {
      if (ms <= LINGER_LIMIT_MS) lastTimerDue = Math.max(lastTimerDue, performance.now() + ms);
      return setTimeout(handler, ms, ...rest);
    });
    const outcome = returned(await execute(input, context));
    const lingerMs = lastTimerDue - performance.now();
    return lingerMs > 0 ? { ...outcome, lingerMs } : outcome;
  } catch (error) {
    return failure(error);
  }
}

function servePageTools(signal: AbortSignal): void {
  const factories = new Map<string, ToolFactory>();
  const keepCompiled = (event: Event) => {
    const { id, factory } = (event as CustomEvent<{ id: string; factory: ToolFactory }>).detail;
    factories.set(id, factory);
  };
  listen(COMPILED, keepCompiled, { signal });
  serve(
    "run",
    async ({ call, id, input, baseUrl, code }, canceled) => {
      try {
        if (code) factories.set(id, globalEval(code) as ToolFactory);
      } catch (error) {
        return error instanceof SyntaxError ? failure(error) : { state: "eval_refused" };
      }
      const factory = factories.get(id);
      if (typeof factory !== "function") return { state: code ? "eval_refused" : "needs_code" };
      return runTool(factory, call, input, { signal: canceled, baseUrl });
    },
    signal,
  );
}

/** Runs in each granted document's main world, and again there after the extension restarts. */
export function startMainWorld(): void {
  if (!tell("recall", null)) startSiteTools();
  tell("retire", null);
  const life = new AbortController();
  hear("retire", () => life.abort(), life.signal);
  if (window === top) servePageTools(life.signal);
}
