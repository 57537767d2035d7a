import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { CodedError, messageOf } from "../../shared/base/errors.ts";
import { LIMITS } from "../../shared/base/limits.ts";
import { cutBytes, cutChars, wellFormedJson } from "../../shared/base/text.ts";
import { parseOrRefuse } from "../../shared/protocol/validate.ts";
import { inputSchemaOf, MAX_REPLY_BYTES, type Reply, type ToolContext, type ToolRecord } from "./record.ts";

/** Other programs' clients send these. What a server may reach is set by its flags alone. */
const IGNORED = new Set(["all_tabs", "allow_user_tabs", "project"]);

function parseObject(name: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new CodedError("invalid_input", `\`${name}\` is a string that is not JSON. Give it as an object.`);
  }
}

/** Takes what clients really send: `null` for "not given", and an object as JSON text. */
function readArguments(record: ToolRecord, given: Record<string, unknown> = {}): Record<string, unknown> {
  const known = Object.keys(record.arguments);
  // Some clients invent an argument for a tool that has none.
  if (known.length === 0) return {};
  // A reset needs no program.
  const args: Record<string, unknown> = given.reset === true ? { code: "" } : {};
  for (const [key, value] of Object.entries(given)) {
    if (value === null || IGNORED.has(key)) continue;
    // Passing over a misspelt `input` or `tab_id` would run the call with the wrong values.
    if (!known.includes(key)) {
      throw new CodedError(
        "invalid_input",
        `${record.name} has no argument "${cutChars(key, 64)}". It takes: ${known.join(", ")}.`,
      );
    }
    args[key] =
      inputSchemaOf(record).properties[key]?.type === "object" && typeof value === "string"
        ? parseObject(key, value)
        : value;
  }
  return parseOrRefuse(z.object(record.arguments), args, "Wrong arguments");
}

/** How many times the object fits in one message: as text, then as `structuredContent`. */
function copiesThatFit(text: string): number {
  // A UTF-16 unit takes three bytes at most, in either copy.
  if (text.length * 6 <= MAX_REPLY_BYTES) return 2;
  const room = MAX_REPLY_BYTES - Buffer.byteLength(JSON.stringify(text));
  if (room >= 0) return Buffer.byteLength(text) <= room ? 2 : 1;
  throw new CodedError("too_large", "The reply is over 10 MiB. Ask for less, with `query`, `brief` or `limit`.");
}

function toResult({ value, failed, images = [] }: Reply): CallToolResult {
  const json = JSON.stringify(value);
  // Strict JSON parsers refuse half a surrogate pair, and with it the whole message.
  const text = wellFormedJson(json);
  return {
    content: [{ type: "text", text }, ...images.map((image) => ({ type: "image" as const, ...image }))],
    // Some clients show only `structuredContent` when it is there, and would lose the images.
    ...(copiesThatFit(text) === 2 &&
      images.length === 0 && { structuredContent: text === json ? value : JSON.parse(text) }),
    ...(failed && { isError: true }),
  };
}

/** The one wrapper around every tool: whatever happens, the client gets an object. */
export async function callTool(
  record: ToolRecord,
  given: Record<string, unknown> | undefined,
  context: () => Promise<ToolContext>,
): Promise<CallToolResult> {
  try {
    return toResult(await record.run(readArguments(record, given), await context()));
  } catch (error) {
    const code = error instanceof CodedError ? error.code : "internal_error";
    return toResult({ value: { code, message: cutBytes(messageOf(error), LIMITS.errorTextBytes) }, failed: true });
  }
}
