import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { TIMING } from "../../shared/base/limits.ts";
import type { Browser } from "../../shared/protocol/browser.ts";
import type { CallOptions } from "../../shared/protocol/rpc.ts";
import type { Home } from "../system/home.ts";
import { REPLY_CHARS } from "./fit/room.ts";

export interface ToolContext extends CallOptions {
  browser: Browser;
  home: Home;
}

export interface Reply {
  value: object;
  failed?: boolean;
  images?: { data: string; mimeType: string }[];
  /** What goes as `structuredContent` in place of `value`; `null` for nothing. */
  structured?: object | null;
}

/** What a call may change: nothing, something that it only adds to, or anything. */
export type Effect = "reads" | "adds" | "changes";

/** One MCP tool. `tools/list`, the check of arguments, the instructions and the docs all come from these. */
export interface ToolRecord<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  description: string;
  arguments: Shape;
  effect: Effect;
  /** Whether its result holds text from web pages, or it acts on them. */
  openWorld: boolean;
  /** Its line in the server's instructions. */
  advice?: string;
  /** For the docs alone, so that it costs the model nothing. */
  returns: string;
  run(args: z.output<z.ZodObject<Shape>>, context: ToolContext): Promise<Reply>;
}

export const tool = <Shape extends z.ZodRawShape>(record: ToolRecord<Shape>): ToolRecord => record;

export const text = z.string().optional();
export const flag = z.boolean().optional();
export const tabId = z.int().positive();
export const maxChars = z.int().positive().optional().describe(`Default ${REPLY_CHARS}`);
/** A strict model fills an object with no properties only if it allows others. */
export const anyObject = z.unknown().optional().meta({ type: "object", additionalProperties: true });
export const timeout = (usual: number) =>
  z.number().min(1).max(TIMING.maxSec).optional().describe(`1-${TIMING.maxSec}, default ${usual}`);

type Schema = z.core.JSONSchema.JSONSchema;

/** Types and words only: clients differ in which other keywords they accept, and each one costs tokens. */
function plainSchema({ type, description, additionalProperties, items }: Schema): Schema {
  return {
    type,
    description,
    ...(type === "object" && { additionalProperties: additionalProperties !== false }),
    // Models' APIs refuse the whole list of tools for one array without this.
    ...(type === "array" && { items: plainSchema(items as Schema) }),
  };
}

export function inputSchemaOf(record: ToolRecord) {
  const { properties = {}, required } = z.toJSONSchema(z.object(record.arguments));
  const plain = Object.entries(properties).map(([key, schema]) => [key, plainSchema(schema as Schema)] as const);
  return { type: "object" as const, properties: Object.fromEntries(plain), required };
}

export function listEntry(record: ToolRecord): Tool {
  const { name, description, effect, openWorld } = record;
  return {
    name,
    description,
    inputSchema: inputSchemaOf(record),
    annotations: { readOnlyHint: effect === "reads", destructiveHint: effect === "changes", openWorldHint: openWorld },
  };
}
