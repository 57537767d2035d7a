import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { CodedError, messageOf } from "../../shared/base/errors.ts";
import { cutChars, wellFormedJson } from "../../shared/base/text.ts";
import { parseOrRefuse } from "../../shared/protocol/validate.ts";
import { FAILURE_CHARS } from "./fit/room.ts";
import { listEntry, type Reply, type ToolContext, type ToolRecord } from "./record.ts";
import { parseInput } from "./tool-input.ts";

/** The SDK's client closes the connection at a message of 10 MiB. */
const MAX_REPLY_BYTES = 10 * 1024 * 1024 - 64 * 1024;

/** Gemini CLI adds this to every tool, for its own scheduler. */
export const ADDED_BY_CLIENTS = ["wait_for_previous"];

/** Clients of other programs send these. What a server may reach is set by its flags alone. */
const IGNORED = [...ADDED_BY_CLIENTS, "all_tabs", "allow_user_tabs", "project"];

type Arguments = Record<string, unknown>;

/** A tool as the server offers it: one of our own, or an installed one. */
export interface Offer {
  entry: Tool;
  run(given: Arguments, context: () => Promise<ToolContext>): Promise<Reply>;
}

/** Takes what clients really send: `null` for "not given", and an object as JSON text. */
function readArguments({ name, inputSchema: { properties = {} } }: Tool, given: Arguments): Arguments {
  const known = Object.keys(properties);
  // A reset needs no program.
  const args: Arguments = given.reset === true ? { code: "" } : {};
  for (const [key, value] of Object.entries(given)) {
    // Some clients invent an argument for a tool that needs none.
    if (value === null || IGNORED.includes(key) || key === "random_string") continue;
    // Passing over a misspelt `input` or `tab_id` would run the call with the wrong values.
    if (!known.includes(key)) {
      throw new CodedError(
        "invalid_input",
        `${name} has no argument "${cutChars(key, 64)}". It takes: ${known.join(", ")}.`,
      );
    }
    const asText = typeof value === "string" && "additionalProperties" in (properties[key] ?? {});
    args[key] = asText ? parseInput(value, key, "Give it as an object.") : value;
  }
  return args;
}

export function offerOf(record: ToolRecord): Offer {
  const entry = listEntry(record);
  const schema = z.object(record.arguments);
  return {
    entry,
    run: async (given, context) =>
      record.run(parseOrRefuse(schema, readArguments(entry, given), "Wrong arguments"), await context()),
  };
}

/** Strict JSON parsers refuse half a surrogate pair, and with it the whole message. */
const jsonOf = (value: unknown) => wellFormedJson(JSON.stringify(value));

function toResult({ value, failed, images = [], structured = value }: Reply, client: string): CallToolResult {
  const text = jsonOf(value);
  const room = MAX_REPLY_BYTES - Buffer.byteLength(JSON.stringify(text));
  if (room < 0) throw new CodedError("too_large", "The reply is over 10 MiB. Ask for less, with a lower `max_chars`.");
  // Some clients show only `structuredContent` when it is there, and would lose the images.
  const twice = structured !== null && images.length === 0 && Buffer.byteLength(text) <= room;
  // Gemini CLI gives its model an error's picture as base64 text. `success: false` still tells of the failure.
  const isError = failed && !(images.length > 0 && client.startsWith("gemini-cli"));
  return {
    content: [{ type: "text", text }, ...images.map((image) => ({ type: "image" as const, ...image }))],
    ...(twice && { structuredContent: JSON.parse(structured === value ? text : jsonOf(structured)) }),
    ...(isError && { isError }),
  };
}

/** The one wrapper around every tool: whatever happens, the client gets an object. */
export async function callTool(offer: Offer, given: Arguments, client: string, context: () => Promise<ToolContext>) {
  try {
    return toResult(await offer.run(given, context), client);
  } catch (error) {
    const code = error instanceof CodedError ? error.code : "internal_error";
    const value = { code, message: cutChars(messageOf(error), FAILURE_CHARS - 1000) };
    // A client holds `structuredContent` against the tool's `outputSchema`, even an error's.
    return toResult({ value, failed: true, structured: offer.entry.outputSchema ? null : value }, client);
  }
}
