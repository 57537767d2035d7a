import { posix } from "node:path";
import * as z from "zod";
import { namespaceSchema } from "../../../shared/protocol/tool-files.ts";
import type { Home } from "../../system/home.ts";
import { readStoredJson } from "../../system/stored-json.ts";

const VERSION = 1;

const sha256 = z.string().regex(/^[0-9a-f]{64}$/);
const optionalText = z.string().optional();
/** Go writes an empty list as `null`. */
const listOf = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullable()
    .transform((items) => items ?? []);

const lockedToolSchema = z.looseObject({
  namespace: namespaceSchema,
  name: z.string(),
  file: z.string(),
  kind: optionalText,
  url_patterns: listOf(z.string()).optional(),
  status: optionalText,
  sha256,
  /** Absent in an entry of the Go program, which stands for every tool in its file. */
  id: optionalText,
  notes: optionalText,
  bytes: z.number().optional(),
  /** Marks a tool saved from source text: `file` is then under `my-tools`, and this is what we wrote there. */
  saved_sha256: sha256.optional(),
});

const sourceSchema = z.looseObject({
  spec: z.string(),
  /** Absent in a source of the Go program, which is on GitHub and has its files under `tools/<owner>/<repo>`. */
  url: optionalText,
  owner: z.string(),
  repo: z.string(),
  path: optionalText,
  ref: z.string().default(""),
  commit: z.string().default(""),
  updated_at: z.string().default(""),
  tools: listOf(lockedToolSchema),
});

const lockSchema = z.looseObject({
  version: z.literal(VERSION),
  sources: listOf(sourceSchema),
  installed: z.array(lockedToolSchema).default(() => []),
});

export type LockedTool = z.output<typeof lockedToolSchema>;
export type LockedSource = z.output<typeof sourceSchema>;
export type Lock = z.output<typeof lockSchema>;

export async function readLock(home: Home): Promise<Lock> {
  return (await readStoredJson(home.lock, VERSION, lockSchema)) ?? { version: VERSION, sources: [], installed: [] };
}

export function fullName({ namespace, name }: { namespace: string; name: string }): string {
  return `${namespace}/${name}`;
}

export function allTools(lock: Lock): LockedTool[] {
  return [...lock.installed, ...lock.sources.flatMap((source) => source.tools)];
}

/** The name that stacks and messages use for a file. */
export function stackName(namespace: string, file: string): string {
  return `${namespace}/${posix.basename(file.replaceAll("\\", "/"))}`;
}

/** The entries that come from one file. */
export type FileGroup = [LockedTool, ...LockedTool[]];

export function groupByFile(tools: LockedTool[]): FileGroup[] {
  const groups = new Map<string, FileGroup>();
  for (const tool of tools) {
    const key = `${tool.namespace}/${tool.sha256}/${tool.file}`;
    const group = groups.get(key);
    if (group) group.push(tool);
    else groups.set(key, [tool]);
  }
  return [...groups.values()];
}

export function urlOf({ url, owner, repo }: LockedSource): string {
  return url ?? `https://github.com/${owner}/${repo}`;
}

/** A source goes with its last tool. */
export function dropTools(lock: Lock, tools: LockedTool[]): void {
  const gone = new Set(tools);
  lock.installed = lock.installed.filter((tool) => !gone.has(tool));
  for (const source of lock.sources) source.tools = source.tools.filter((tool) => !gone.has(tool));
  lock.sources = lock.sources.filter((source) => source.tools.length > 0);
}
