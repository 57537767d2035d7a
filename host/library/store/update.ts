import { rm, rmdir } from "node:fs/promises";
import { dirname } from "node:path";
import { CodedError, ignore, messageOf } from "../../../shared/base/errors.ts";
import { LIMITS } from "../../../shared/base/limits.ts";
import type { ToolEntry } from "../../../shared/protocol/tool-files.ts";
import { withFileLock } from "../../system/file-lock.ts";
import type { Home } from "../../system/home.ts";
import { writeStoredJson } from "../../system/stored-json.ts";
import { revokeAll } from "./allowed.ts";
import { loadFiles, lockedDefinitions } from "./load.ts";
import { allTools, groupByFile, type Lock, type LockedTool, readLock } from "./lock.ts";
import { type DescribedFile, referencedFiles, startGrace, sweep } from "./store.ts";

function entryFields({ id, kind, match, tool }: ToolEntry) {
  return { name: tool.name, kind, url_patterns: match.url_patterns, id };
}

export function lockEntries({ namespace, file, sha256, bytes, tools }: DescribedFile): LockedTool[] {
  return tools.map((definition) => ({ namespace, ...entryFields(definition), file, sha256, bytes: bytes.length }));
}

/** An entry of the Go program stands for a whole file. A change needs one for each tool, under its real name. */
async function expandGoEntries(home: Home, lock: Lock): Promise<void> {
  for (const source of lock.sources) {
    if (source.tools.every(({ id }) => id !== undefined)) continue;
    const files = await loadFiles(home, { ...lock, sources: [source], installed: [] });
    source.tools = files.flatMap((file) =>
      file.problem ? file.group : lockedDefinitions(file).map((each) => ({ ...file.group[0], ...entryFields(each) })),
    );
  }
}

/** Throws `too_large` if the files of one namespace hold more source than a browser takes. */
export function checkNamespaceSizes(files: { namespace: string; bytes?: number }[]): void {
  const sizes = new Map<string, number>();
  for (const { namespace, bytes = 0 } of files) {
    const size = (sizes.get(namespace) ?? 0) + bytes;
    sizes.set(namespace, size);
    if (size > LIMITS.namespaceSourceBytes) {
      throw new CodedError(
        "too_large",
        `The namespace ${namespace} would hold more than 8 MB of source. Remove some of its tools, or use another.`,
      );
    }
  }
}

export function checkLockSizes(lock: Lock): void {
  checkNamespaceSizes(groupByFile(allTools(lock)).map(([first]) => first));
}

/** Deletes a file, and the folders below `top` that this leaves empty. */
export async function removeWithEmptyFolders(path: string, top: string): Promise<void> {
  await rm(path, { force: true });
  for (let folder = dirname(path); folder.length > top.length; folder = dirname(folder)) {
    await rmdir(folder).catch(ignore);
  }
}

const namespacesOf = (lock: Lock) => new Set(allTools(lock).map(({ namespace }) => namespace));

export interface UpdateListeners {
  onRevoked?: (lines: string[]) => void;
  onWarning?: (message: string) => void;
}

/**
 * The only way that the library changes. `change` stores the files it needs and edits `lock`; nothing counts until the
 * lock is renamed into place, so a failure or a kill before that leaves the library as it was.
 */
export function updateLock<T>(
  home: Home,
  change: (lock: Lock, afterCommit: (cleanUp: () => Promise<void>) => void) => T | Promise<T>,
  { onRevoked, onWarning }: UpdateListeners = {},
): Promise<T> {
  return withFileLock(home.lock, async (assertHeld) => {
    const lock = await readLock(home);
    await expandGoEntries(home, lock);
    const before = { text: JSON.stringify(lock), files: referencedFiles(home, lock), namespaces: namespacesOf(lock) };
    const cleanUps: (() => Promise<void>)[] = [];
    const result = await change(lock, (cleanUp) => cleanUps.push(cleanUp));
    if (JSON.stringify(lock) !== before.text) {
      for (const path of startGrace(home, before.files, lock)) {
        cleanUps.push(() => removeWithEmptyFolders(path, home.tools));
      }
      assertHeld();
      await writeStoredJson(home.lock, lock);
    }
    // The next source to claim an emptied namespace must not inherit its sites.
    const left = namespacesOf(lock);
    const emptied = [...before.namespaces].filter((namespace) => !left.has(namespace));
    await revokeAll(home, emptied).then(onRevoked, (error: unknown) => onWarning?.(messageOf(error)));
    // The change is made. What cannot be tidied must not make it look failed.
    for (const cleanUp of [...cleanUps, async () => sweep(home, lock)]) await cleanUp().catch(ignore);
    return result;
  });
}
