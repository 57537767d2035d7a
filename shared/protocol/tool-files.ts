import * as z from "zod";

const jsonSchema = z.record(z.string(), z.unknown());

export const namespaceSchema = z
  .string()
  .regex(/^[A-Za-z0-9_.-]{1,128}$/, "use 1 to 128 letters, digits, dots, dashes or underscores");

export const toolSpecSchema = z.object({
  name: z.string(),
  description: z.string(),
  inputSchema: jsonSchema,
  title: z.string().optional(),
  outputSchema: jsonSchema.optional(),
  annotations: z.record(z.string(), z.boolean()).optional(),
});

/** Where a `page` tool's `execute` stands in its file; `text` only if the file does not hold it literally. */
const pageBodySchema = z.object({
  form: z.enum(["expression", "method"]),
  start: z.int(),
  end: z.int(),
  text: z.string().optional(),
});

/** What is extracted from a definition once, so that listing evaluates nothing. */
export const toolEntrySchema = z.object({
  id: z.string().regex(/^ct_[a-z][a-z0-9]{23}$/),
  kind: z.enum(["page", "cdp"]),
  match: z.object({ url_patterns: z.array(z.string()) }),
  tool: toolSpecSchema,
  body: pageBodySchema.optional(),
  status: z.string().optional(),
  notes: z.string().optional(),
});

/** In order of precedence: the first layer that has a name wins. */
export const LAYERS = ["repl", "dev", "installed", "added"] as const;

export const toolFileSchema = z.object({
  namespace: namespaceSchema,
  /** The name that stacks and messages use, such as `wikipedia.org/search.js`. */
  file: z.string(),
  /** Names the file's content. */
  hash: z.string(),
  layer: z.enum(LAYERS),
  /** The decoded text, with LF line ends. The library leaves it out, and gives it by `hash` when asked. */
  source: z.string().optional(),
  tools: z.array(toolEntrySchema),
});

export type PageBody = z.infer<typeof pageBodySchema>;
export type ToolEntry = z.infer<typeof toolEntrySchema>;
export type ToolFile = z.infer<typeof toolFileSchema>;
export type Layer = (typeof LAYERS)[number];
