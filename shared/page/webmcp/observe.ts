import { TIMING } from "../../base/limits.ts";
import type { ModelContext, ToolToRegister } from "./model-context.ts";
import { failure, LINGER_LIMIT_MS, returned } from "./outcome.ts";
import { type Declarations, hear, tell } from "./worlds.ts";

/** A timer that was set this shortly before a tool's end is taken for its own. */
const LAST_ACT_MS = 10;

const dropped: Declarations["tools"] = {};
const registering = new Map<Promise<unknown>, number>();
let lastTimer: { setAt: number; due: number } | undefined;
let runs = 0;

export function declarations(): Declarations {
  const left = [...registering.values()].map((since) => since + TIMING.registeringMs - performance.now());
  return { tools: dropped, waitMs: left.length > 0 ? Math.max(0, ...left) : undefined };
}

/** Only once an agent has called a tool here. Sites navigate from a timer, so that their result gets out first. */
function watchTimers(): void {
  if (lastTimer) return;
  const timer = (lastTimer = { setAt: 0, due: 0 });
  window.setTimeout = new Proxy(setTimeout, {
    apply(set, self, args) {
      const [now, ms = 0] = [performance.now(), args[1]];
      if (ms <= LINGER_LIMIT_MS) Object.assign(timer, { setAt: now, due: Math.max(timer.due, now + Number(ms)) });
      return Reflect.apply(set, self, args);
    },
  });
}

function lingerMs(startedAt: number): number | undefined {
  const now = performance.now();
  if (!lastTimer || lastTimer.setAt < Math.max(startedAt, now - LAST_ACT_MS)) return undefined;
  return Math.max(1, lastTimer.due - now);
}

/** Chrome drops a site tool's thrown message and its result's type, and may lose a result to a navigation. */
function observed(tool: ToolToRegister): ToolToRegister {
  const { name, description, outputSchema, annotations, execute } = tool;
  if (typeof execute !== "function") return tool;
  // With its description, since a registration that is then refused must not change the tool that has the name.
  const key = `${name} ${description}`;
  const schema = outputSchema ? returned(outputSchema) : {};
  const debugging = Boolean(annotations?.debugging);
  if (outputSchema || debugging) dropped[key] = { outputSchema: (schema as { json?: string }).json, debugging };
  else delete dropped[key];

  const reporting = async (input: unknown, options?: object) => {
    const [run, startedAt] = [++runs, performance.now()];
    const [canceled, ended] = [new AbortController(), new AbortController()];
    hear("siteToolCanceled", (which) => which.run === run && canceled.abort(), ended.signal);
    if (tell("siteToolStarted", { run, name, input: JSON.stringify(input) })) watchTimers();
    try {
      // Chrome 150 and polyfills give a tool no signal.
      const value = await Reflect.apply(execute, undefined, [input, options ?? { signal: canceled.signal }]);
      tell("siteToolRan", { run, outcome: { ...returned(value), lingerMs: lingerMs(startedAt) } });
      return value;
    } catch (error) {
      tell("siteToolRan", { run, outcome: failure(error) });
      throw error;
    } finally {
      ended.abort();
    }
  };
  // Over a copy, so that a frozen tool, or one with private fields, reads as it would have.
  return new Proxy({ ...tool }, { get: (_, field) => (field === "execute" ? reporting : Reflect.get(tool, field)) });
}

/** Wraps the API, or its prototype, to learn what it does not pass on. A frozen one is left as it is. */
export function observe(api: ModelContext): void {
  const { registerTool, waitForToolsUntil } = api;
  if (typeof registerTool !== "function") return;
  const apply = (register: typeof registerTool, self: unknown, [tool, ...rest]: ToolToRegister[]) =>
    Reflect.apply(register, self, [typeof tool === "object" && tool ? observed(tool) : tool, ...rest]);
  Reflect.set(api, "registerTool", new Proxy(registerTool, { apply }));
  Reflect.set(api, "waitForToolsUntil", function (this: unknown, promise: unknown) {
    const result: unknown = waitForToolsUntil?.call(this, promise);
    const pending = Promise.resolve(promise);
    const done = () => registering.delete(pending);
    registering.set(pending, performance.now());
    pending.then(done, done);
    return result;
  });
}
