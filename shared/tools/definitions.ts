import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import { tokenizer } from "acorn";
import * as z from "zod";
import { LIMITS } from "../base/limits.ts";
import { fitsBytes } from "../base/text.ts";
import { namespaceSchema, type PageBody, type ToolEntry } from "../protocol/tool-files.ts";
import { NOT_JSON } from "./describe.ts";
import { locate } from "./locate.ts";
import { parsePattern } from "./patterns.ts";
import { compileSchema, UnusableSchema } from "./schema-compile.ts";
import { invalidTool, SYNTAX } from "./source.ts";

export interface Origin {
  namespace: string;
  file: string;
  source: string;
}

/** What is left of a stub's 128 characters after `custom.<id>.`. */
const NAME_LENGTH = 93;

/** Every message is our own, because a library's could quote the file. */
const must = (rule: string) => ({
  error: ({ input }: { input?: unknown }) =>
    input === NOT_JSON
      ? "must be plain JSON, without cycles or bigints"
      : input === undefined
        ? `is missing: it must be ${rule}`
        : `must be ${rule}`,
});

function isPattern(text: string): boolean {
  try {
    parsePattern(text);
    return true;
  } catch {
    return false;
  }
}

const PATTERN = must(
  "a URL pattern, such as https://*.example.com/* (the scheme is http, https or *; the host is exact, * or *.suffix; the path is required)",
);
const PATTERNS = must("an array of at least one URL pattern");
const NAME = must(`1 to ${NAME_LENGTH} letters, digits, dots, dashes or underscores`);

const jsonSchema = z
  .record(z.string(), z.unknown(), must('a JSON Schema, such as { type: "object" }'))
  .superRefine((schema, context) => {
    try {
      compileSchema(schema);
    } catch (error) {
      if (!(error instanceof UnusableSchema)) throw error;
      context.addIssue({ code: "custom", path: error.path, message: error.rule });
    }
  });

const definitionSchema = z.object(
  {
    kind: z.enum(["page", "cdp"], must('"page" or "cdp"')),
    match: z.object(
      { url_patterns: z.array(z.string(PATTERN).refine(isPattern, PATTERN), PATTERNS).min(1, PATTERNS) },
      must("an object with url_patterns"),
    ),
    tool: z.object(
      {
        name: z.string(NAME).regex(new RegExp(`^[A-Za-z0-9_.-]{1,${NAME_LENGTH}}$`), NAME),
        description: z.string(must("a string")).default(""),
        inputSchema: jsonSchema,
        title: z.string(must("a string")).optional(),
        outputSchema: jsonSchema.optional(),
        annotations: z.record(z.string(), z.boolean(must("true or false")), must("an object")).optional(),
      },
      must("an object with name and inputSchema"),
    ),
    examples: z
      .array(
        z.object({ input: z.record(z.string(), z.unknown(), must("an object")) }, must("an object with input")),
        must("an array, such as [{ input: {} }]"),
      )
      .optional(),
    navigates: z.boolean(must("true or false")).optional(),
    execute: z.string({ error: "must be a function" }),
  },
  must("an object with kind, match, tool and execute"),
);

const definitionsSchema = z
  .array(definitionSchema, { error: "must be an array of definitions, such as [{ kind, match, tool, execute }]" })
  .min(1, { error: "must hold at least one definition" });

const digest = (text: string) => bytesToHex(sha256(text));

export function idOf(content: unknown): string {
  const number = BigInt(`0x${digest(JSON.stringify(content))}`);
  const letter = (10n + (number % 26n)).toString(36);
  return `ct_${letter}${(number / 26n).toString(36).padStart(23, "0").slice(-23)}`;
}

/** How a function's text must be wrapped to get the function back; `null` if no wrapping will. */
function formOf(text: string): PageBody["form"] | null {
  if (/\{\s*\[native code\]\s*\}\s*$/.test(text.slice(-64))) return null;
  try {
    const tokens = tokenizer(text, SYNTAX);
    const next = () => {
      const { start, end } = tokens.getToken();
      return text.slice(start, end);
    };
    let first = next();
    if (first === "async") first = next();
    if (first === "class") return null;
    return first === "function" || first === "(" || first === "=>" || next() === "=>" ? "expression" : "method";
  } catch {
    return null;
  }
}

/** Turns what `describeDefinitions` gave, which is not trusted, into entries. One bad definition refuses them all. */
export function checkDefinitions(described: unknown, { namespace, file, source }: Origin): ToolEntry[] {
  const refuse = (path: PropertyKey[], rule: string) => {
    const count = Array.isArray(described) ? described.length : 0;
    const [index, ...keys] = path;
    const definition = count > 1 ? `definition ${Number(index) + 1}` : "the definition";
    const part = keys.length > 0 ? `${keys.join(".").slice(0, 200)} of ${definition}` : definition;
    return invalidTool(file, locate(source, path, count), `${index === undefined ? "The tools" : part} ${rule}.`);
  };

  const [badNamespace] = namespaceSchema.safeParse(namespace).error?.issues ?? [];
  if (badNamespace) throw invalidTool(file, null, `The namespace is not valid: ${badNamespace.message}.`);
  const parsed = definitionsSchema.safeParse(described);
  if (!parsed.success) throw refuse(parsed.error.issues[0]?.path ?? [], parsed.error.issues[0]?.message ?? "is wrong");
  if (!fitsBytes(JSON.stringify(parsed.data), LIMITS.namespaceSourceBytes)) throw refuse([], "must be under 8 MB");

  // The whole file counts, since `execute` may close over any of it.
  const sourceDigest = digest(source);
  const names = new Set<string>();
  let searchFrom = 0;
  return parsed.data.map(({ execute, ...definition }, index) => {
    const { kind, match, tool } = definition;
    if (names.has(tool.name)) throw refuse([index, "tool", "name"], "repeats the name of an earlier definition");
    names.add(tool.name);
    const entry = { id: idOf([namespace, sourceDigest, kind, match, tool, execute]), ...definition };
    if (kind === "cdp") return entry;

    const form = formOf(execute);
    if (!form) throw refuse([index, "execute"], "must be written out, not bound or built in: the page gets its text");
    const later = source.indexOf(execute, searchFrom);
    const start = later < 0 ? source.indexOf(execute) : later;
    if (start < 0) return { ...entry, body: { form, start: 0, end: 0, text: execute } };
    searchFrom = start + execute.length;
    return { ...entry, body: { form, start, end: searchFrom } };
  });
}
