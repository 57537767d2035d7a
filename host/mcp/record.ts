import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import type { Browser } from "../../shared/protocol/browser.ts";
import type { CallOptions } from "../../shared/protocol/rpc.ts";
import type { Home } from "../system/home.ts";

/** The SDK's client closes the connection at a message of 10 MiB. */
export const MAX_REPLY_BYTES = 10 * 1024 * 1024 - 64 * 1024;

export interface Parameter {
  type: "string" | "boolean" | "integer" | "number" | "object";
  description?: string;
  required?: true;
}

export interface ToolContext extends CallOptions {
  browser: Browser;
  home: Home;
}

export interface Reply {
  value: object;
  failed?: boolean;
  images?: { data: string; mimeType: string }[];
}

/** What a call may change: nothing, something that it only adds to, or anything. */
export type Effect = "reads" | "adds" | "changes";

/** One MCP tool. `tools/list`, the check of arguments and the reference in the docs all come from these. */
export interface ToolRecord {
  name: string;
  description: string;
  parameters: Record<string, Parameter>;
  effect: Effect;
  /** Whether its result holds text from web pages, or it acts on them. */
  openWorld: boolean;
  /** For the docs alone, so that it costs the model nothing. */
  returns: string;
  run(args: Record<string, unknown>, context: ToolContext): Promise<Reply>;
}

export function listEntry({ name, description, parameters, effect, openWorld }: ToolRecord): Tool {
  const entries = Object.entries(parameters);
  const required = entries.filter(([, parameter]) => parameter.required).map(([key]) => key);
  const properties = Object.fromEntries(entries.map(([key, { type, description }]) => [key, { type, description }]));
  return {
    name,
    description,
    inputSchema: { type: "object", properties, ...(required.length > 0 && { required }) },
    annotations: { readOnlyHint: effect === "reads", destructiveHint: effect === "changes", openWorldHint: openWorld },
  };
}
