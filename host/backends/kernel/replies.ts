import * as z from "zod";
import { toolSpecSchema } from "../../../shared/protocol/tool-files.ts";

// What we rely on in Kernel's replies. Its server leaves out empty values or sends null, so both are taken.

const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema.nullish().transform((value) => value ?? undefined);
const list = <Schema extends z.ZodType>(item: Schema) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");

const { inputSchema, annotations } = toolSpecSchema.shape;
const spec = z.object({
  name: z.string(),
  description: text,
  inputSchema: inputSchema.catch({ type: "object" }),
  title: optional(z.string()),
  outputSchema: optional(inputSchema),
  annotations: annotations.catch(undefined),
});

export const toolsReply = z.object({
  tools: list(
    z.object({
      tool_ref: z.string(),
      tool: spec,
      source: z.object({
        window_id: z.number(),
        tab_id: z.number(),
        page_title: text,
        page_url: text,
        frame: z.object({ frame_id: z.number(), url: text }).nullable().default(null),
        target_id: optional(z.string()),
        custom: optional(z.object({ id: z.string(), namespace: z.string() })),
      }),
    }),
  ),
});

export const definitionsReply = z.object({
  tools: list(
    z.object({
      id: z.string(),
      namespace: z.string(),
      kind: z.enum(["page", "cdp"]),
      match: z.object({ url_patterns: list(z.string()) }),
      tool: spec,
    }),
  ),
});

export const invokeReply = z.object({
  invocation_id: z.string(),
  status: z.enum(["completed", "canceled", "error", "awaiting_submission"]),
  output: z.unknown().optional(),
  error_text: optional(z.string()),
});

export const replReply = z.object({
  success: z.boolean(),
  repl_id: z.string(),
  content: list(
    z.discriminatedUnion("type", [
      z.object({ type: z.literal("text"), channel: z.enum(["write", "stdout", "stderr"]).catch("write"), text }),
      z.object({ type: z.literal("image"), mime_type: z.string(), data_b64: z.string() }),
    ]),
  ).transform((items) => items.map((item, index) => ({ index, ...item }))),
  content_truncated: z.boolean().catch(false),
  duration_ms: z.number().catch(0),
  error: optional(z.string()),
  stack: optional(z.string()),
  repl_terminated: optional(z.boolean()),
});
