import * as z from "zod";

const jsonSchema = z.record(z.string(), z.unknown());

/** The namespace that stands for a host or an address: `localhost-3000` for `http://localhost:3000/`. */
export function namespaceFor(text: string): string {
  const words = text.replace(/^\w+:\/\//, "").match(/[\w.-]+/g);
  return words?.join("-").slice(0, 128) ?? "example.com";
}

export const namespaceSchema = z.string().regex(/^[A-Za-z0-9_.-]{1,128}$/, {
  error: ({ input }) =>
    `use 1 to 128 letters, digits, dots, dashes or underscores, such as ${namespaceFor(String(input))}`,
});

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
  examples: z.array(z.object({ input: z.record(z.string(), z.unknown()) })).optional(),
  /** A `cdp` tool that begins by going to an address, and so needs no page to start on. */
  navigates: z.boolean().optional(),
  body: pageBodySchema.optional(),
  /** Set by `add --at`: where the user's own copy of the application is, with no slash at the end. */
  baseUrl: z.string().optional(),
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
  /** For the `added` layer: the source that it came from. */
  from: z.string().optional(),
  /** The decoded text, with LF line ends. The library leaves it out, and gives it by `hash` when asked. */
  source: z.string().optional(),
  tools: z.array(toolEntrySchema),
});

export type PageBody = z.infer<typeof pageBodySchema>;
export type ToolEntry = z.infer<typeof toolEntrySchema>;
export type ToolFile = z.infer<typeof toolFileSchema>;
export type Layer = (typeof LAYERS)[number];

/** Whose allowed sites a file's tools get: its source's. Each other layer counts as one source. */
export const ownerOf = ({ layer, from }: Pick<ToolFile, "layer" | "from">) => (layer === "added" && from) || layer;
