import { isRecord, tryParseJson } from "../../base/text.ts";
import type { PageOutcome, SiteTool } from "../../protocol/page/frame.ts";
import { failure, returned } from "./outcome.ts";

/** From Chrome 160 these are getters, and `null` when absent. */
export interface RegisteredTool {
  name: string;
  description: string;
  title?: string | null;
  inputSchema?: unknown;
  outputSchema?: unknown;
  annotations?: Record<string, unknown> | null;
  source?: Window | null;
  /** `source`, before Chrome 160. */
  window?: Window;
}

export interface ToolToRegister extends Omit<RegisteredTool, "source" | "window"> {
  execute: (input: unknown, options?: { signal?: AbortSignal }) => unknown;
}

export interface ModelContext extends EventTarget {
  registerTool: (tool: ToolToRegister, options: { signal: AbortSignal }) => Promise<void>;
  getTools(): Promise<RegisteredTool[]>;
  executeTool: (tool: RegisteredTool, input: unknown, options: { signal: AbortSignal }) => Promise<unknown>;
  waitForToolsUntil?: (promise: unknown) => void;
}

/** In an isolated world this is only ever the browser's own. */
export function modelContext(): ModelContext | undefined {
  return (document as { modelContext?: ModelContext }).modelContext;
}

/** Same-origin frames share one list. A tool that does not say whose it is counts as `assumed`'s. */
export async function ownTools(context: ModelContext, assumed: Window | null): Promise<RegisteredTool[]> {
  const tools = [...(await context.getTools())];
  if (!tools.every((tool) => typeof tool.name === "string")) throw new TypeError("getTools() gave a tool no name");
  return tools.filter((tool) => ("source" in tool ? tool.source : (tool.window ?? assumed)) === window);
}

/** Older versions give a schema as JSON text. */
export function schemaOf(given: unknown): SiteTool["inputSchema"] {
  const schema = typeof given === "string" ? tryParseJson(given) : given;
  return isRecord(schema) ? schema : undefined;
}

export function describe(tool: RegisteredTool): SiteTool {
  const flags = Object.entries(tool.annotations ?? {}).filter(
    (entry): entry is [string, boolean] => typeof entry[1] === "boolean",
  );
  return {
    name: tool.name,
    description: String(tool.description ?? ""),
    title: tool.title || undefined,
    inputSchema: schemaOf(tool.inputSchema),
    outputSchema: schemaOf(tool.outputSchema),
    annotations: flags.length > 0 ? Object.fromEntries(flags) : undefined,
  };
}

/**
 * Up to Chrome 154, and in some polyfills, `executeTool` takes JSON text; later it takes an object. This is read
 * rightly as either, so that no call is ever tried twice.
 */
export function asObjectOrText(input: unknown): unknown {
  if (typeof input !== "object") return input;
  const text = JSON.stringify(input);
  return Object.defineProperty(JSON.parse(text), Symbol.toPrimitive, { value: () => text });
}

/** Chrome gives a result as text. Without the word of our wrapper round the tool, its type can only be guessed. */
function guessed(result: unknown): unknown {
  if (result === "undefined") return null;
  const parsed = typeof result === "string" ? tryParseJson(result) : undefined;
  return parsed === undefined ? result : parsed;
}

export async function execute(
  context: ModelContext,
  tool: RegisteredTool | undefined,
  input: unknown,
  signal: AbortSignal,
): Promise<PageOutcome> {
  if (!tool) return { state: "missing" };
  try {
    return returned(guessed(await context.executeTool(tool, asObjectOrText(input), { signal })));
  } catch (error) {
    return failure(error);
  }
}
