import { posix } from "node:path";
import * as z from "zod";
import { isRecord } from "../../../shared/base/text.ts";
import { namespaceFor, namespaceSchema } from "../../../shared/protocol/tool-files.ts";
import type { Home } from "../../system/home.ts";
import { shellWord } from "../../system/processes.ts";
import { readStoredJson } from "../../system/stored-json.ts";
import { sourceKey } from "../sources/spec.ts";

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
  /** The one namespace that was taken from it, and with `add --at`, where the user's copy of that application is. */
  only: optionalText,
  base_url: optionalText,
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

export async function readLock({ lock }: Pick<Home, "lock">): Promise<Lock> {
  const stored = await readStoredJson(lock, VERSION, lockSchema, "Run `xwebmcp repair` to get the library back.");
  return stored ?? { version: VERSION, sources: [], installed: [] };
}

/** A lock of those sources and tools in `remains` that are still whole. */
export function wholeEntriesOf(remains: unknown): Lock {
  const listAt = (value: unknown, key: string): unknown[] =>
    isRecord(value) && Array.isArray(value[key]) ? value[key] : [];
  const toolsAt = (value: unknown, key: string) =>
    listAt(value, key).flatMap((tool) => lockedToolSchema.safeParse(tool).data ?? []);
  const sources = listAt(remains, "sources").flatMap(
    (source) => sourceSchema.safeParse({ ...Object(source), tools: toolsAt(source, "tools") }).data ?? [],
  );
  return { version: VERSION, sources, installed: toolsAt(remains, "installed") };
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

type Place = Pick<LockedSource, "url" | "owner" | "repo" | "path">;

export function urlOf({ url, owner, repo }: Place): string {
  return url ?? `https://github.com/${owner}/${repo}`;
}

/** The name under which a source holds the sites that the user allowed it, the same for every ref and spelling. */
export const ownerOfSource = (source: Place) => sourceKey(urlOf(source), source.path);

/** The sources that have tools in a namespace, and `installed` if that layer has. */
export function ownersIn(lock: Lock, namespace: string): string[] {
  const holds = (tools: LockedTool[]) => tools.some((tool) => tool.namespace === namespace);
  const sources = lock.sources.filter(({ tools }) => holds(tools)).map(ownerOfSource);
  return [...new Set(sources), ...(holds(lock.installed) ? ["installed"] : [])];
}

/** The command that installs this source again: as it was given, or as it is at one commit. */
export function addCommand(source: LockedSource, commit = ""): string {
  const { spec, only, base_url, path, tools } = source;
  // A URL takes `#` before a ref, on GitHub too. Only there can a source have a path.
  const pinned = `${[urlOf(source), ...(path?.split("/").map(encodeURIComponent) ?? [])].join("/")}#${commit}`;
  const as = base_url && tools.find(({ namespace }) => namespace !== namespaceFor(new URL(base_url).host))?.namespace;
  const flags = Object.entries({ only, at: base_url, as }).flatMap(([name, value]) =>
    value ? [`--${name}`, value] : [],
  );
  return ["xwebmcp", "add", commit ? pinned : spec, ...flags].map(shellWord).join(" ");
}

/** A source goes with its last tool. */
export function dropTools(lock: Lock, tools: LockedTool[]): void {
  const gone = new Set(tools);
  lock.installed = lock.installed.filter((tool) => !gone.has(tool));
  for (const source of lock.sources) source.tools = source.tools.filter((tool) => !gone.has(tool));
  lock.sources = lock.sources.filter((source) => source.tools.length > 0);
}
