import * as fs from "node:fs";
import { dirname, join, sep } from "node:path";
import * as z from "zod";
import { type ToolEntry, toolEntrySchema } from "../../../shared/protocol/tool-files.ts";
import { fileStamp, isMissing } from "../../system/files.ts";
import { sha256Of } from "../../system/hash.ts";
import { FILE_MODE, FOLDER_MODE, type Home } from "../../system/home.ts";
import { allTools, type Lock, type LockedSource, type LockedTool } from "./lock.ts";

// Synchronous throughout: for thousands of small files, that is several times faster than the thread pool.

/** A browser asks for a file's text on its first call, which may come after the lock has moved on. */
const GRACE_MS = 60 * 60 * 1000;

const metadataSchema = z.array(toolEntrySchema);

/** A tool file with what was extracted from it. */
export interface DescribedFile {
  namespace: string;
  file: string;
  bytes: Uint8Array;
  sha256: string;
  tools: ToolEntry[];
}

/** GitHub has no owner that starts with a dot, so this cannot meet a folder of the Go program. */
export const storeFolder = (home: Home) => join(home.tools, ".store");

export const storedPath = (home: Home, sha256: string) => join(storeFolder(home), `${sha256}.js`);

/** Ids depend on the namespace. The format's version is in the name, so releases never overwrite each other's. */
const metadataPath = (home: Home, namespace: string, sha256: string) =>
  join(storeFolder(home), `${sha256}.${sha256Of(namespace).slice(0, 16)}.v2.json`);

/** Where a locked tool's file is: in the store, unless the Go program installed it. */
export function pathOf(home: Home, tool: LockedTool, source?: LockedSource): string {
  const stored = storedPath(home, tool.sha256);
  if (!source?.owner || fs.existsSync(stored)) return stored;
  const ofGoProgram = join(home.tools, source.owner, source.repo, tool.file);
  return ofGoProgram.startsWith(home.tools + sep) && fs.existsSync(ofGoProgram) ? ofGoProgram : stored;
}

/** The file's bytes, if it is there and still has this hash. */
export function readIntact(path: string, sha256: string): Buffer | null {
  try {
    const bytes = fs.readFileSync(path);
    return sha256Of(bytes) === sha256 ? bytes : null;
  } catch {
    return null;
  }
}

const hashes = new Map<string, { stamp: string; sha256: string }>();

/** Reads the file only if it changed since the last time; `null` if it cannot be read. */
export function currentHash(path: string): string | null {
  const stamp = fileStamp(path);
  if (stamp === null) return null;
  const known = hashes.get(path);
  if (known?.stamp === stamp) return known.sha256;
  try {
    const sha256 = sha256Of(fs.readFileSync(path));
    hashes.set(path, { stamp, sha256 });
    return sha256;
  } catch {
    return null;
  }
}

/** Not flushed to disk one by one: after a power cut the hash shows a torn file, and adding it again mends it. */
function put(path: string, data: Uint8Array | string): void {
  const temporary = `${path}.${process.pid}.tmp`;
  fs.mkdirSync(dirname(path), { recursive: true, mode: FOLDER_MODE });
  try {
    fs.writeFileSync(temporary, data, { mode: FILE_MODE });
    fs.renameSync(temporary, path);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

const metadata = new Map<string, ToolEntry[]>();

/** `null` if it is missing or damaged: it can always be extracted again. */
export function readMetadata(home: Home, namespace: string, sha256: string): ToolEntry[] | null {
  const path = metadataPath(home, namespace, sha256);
  try {
    const tools = metadata.get(path) ?? metadataSchema.parse(JSON.parse(fs.readFileSync(path, "utf8")));
    metadata.set(path, tools);
    return tools;
  } catch {
    return null;
  }
}

export function storeMetadata(home: Home, { namespace, sha256, tools }: DescribedFile): void {
  put(metadataPath(home, namespace, sha256), JSON.stringify(tools));
}

export function storeFile(home: Home, file: DescribedFile): void {
  const path = storedPath(home, file.sha256);
  if (!readIntact(path, file.sha256)) put(path, file.bytes);
  if (!fs.existsSync(metadataPath(home, file.namespace, file.sha256))) storeMetadata(home, file);
}

/** Each path that the lock refers to, with its hash. */
export function referencedFiles(home: Home, lock: Lock): Map<string, string> {
  return new Map([
    ...lock.installed.map((tool) => [pathOf(home, tool), tool.sha256] as const),
    ...lock.sources.flatMap((source) => source.tools.map((tool) => [pathOf(home, tool, source), tool.sha256] as const)),
  ]);
}

/** Starts the grace period of the files that `lock` no longer names. */
export function startGrace(home: Home, before: Lock, lock: Lock): void {
  const referenced = new Set(allTools(lock).map((tool) => tool.sha256));
  for (const { sha256 } of allTools(before)) {
    const path = storedPath(home, sha256);
    if (!referenced.has(sha256) && fs.existsSync(path)) fs.utimesSync(path, new Date(), new Date());
  }
}

/** Deletes what has been unreferenced for the whole grace period. Only for the holder of the lock. */
export function sweep(home: Home, lock: Lock): void {
  const referenced = new Set(allTools(lock).map((tool) => tool.sha256));
  const isOld = (path: string) => Date.now() - (fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > GRACE_MS;
  try {
    for (const name of fs.readdirSync(storeFolder(home)).filter((each) => /^[0-9a-f]{64}\./.test(each))) {
      const sha256 = name.slice(0, 64);
      const path = join(storeFolder(home), name);
      const unused = name.endsWith(".tmp") || (!referenced.has(sha256) && isOld(storedPath(home, sha256)));
      if (unused && isOld(path)) fs.rmSync(path, { force: true });
    }
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}
