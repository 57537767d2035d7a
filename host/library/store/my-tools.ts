import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import { CodedError, messageOf } from "../../../shared/base/errors.ts";
import type { Warning } from "../../../shared/protocol/shapes.ts";
import {
  nullIfMissing,
  removeWithEmptyFolders,
  type StagedFile,
  stageFile,
  writePrivateFile,
} from "../../system/files.ts";
import { sha256Of } from "../../system/hash.ts";
import { FILE_MODE, FOLDER_MODE, type Home } from "../../system/home.ts";
import { describeFile } from "./describe.ts";
import { checkLockSizes, lockEntries } from "./entries.ts";
import { loadFiles } from "./load.ts";
import { allTools, type FileGroup, fullName, groupByFile, type Lock, type LockedTool } from "./lock.ts";
import { currentHash, type DescribedFile, storeFile } from "./store.ts";

// A tool installed from source text is also a file under `my-tools`, which is the user's to edit.

/** The user's own copy of this tool, if it has one. */
export function editablePath(home: Home, tool: LockedTool): string | undefined {
  const path = join(home.myTools, tool.file);
  return tool.saved_sha256 && path.startsWith(home.myTools + sep) ? path : undefined;
}

/** Puts `entries` in the `installed` layer, and returns the tools of the same names that they push out. */
export function replaceInstalled(lock: Lock, entries: LockedTool[]): LockedTool[] {
  const names = new Set(entries.map(fullName));
  const replaced = lock.installed.filter((tool) => names.has(fullName(tool)));
  lock.installed = [...lock.installed.filter((tool) => !names.has(fullName(tool))), ...entries];
  checkLockSizes(lock);
  return replaced;
}

/** Before we overwrite or delete a file, work that the user did in it is copied aside. */
async function keepEdits(path: string, tool: LockedTool): Promise<void> {
  const hash = currentHash(path);
  if (hash !== null && hash !== tool.saved_sha256)
    await writePrivateFile(`${path}.${hash.slice(0, 8)}.bak`, await readFile(path));
}

/** Stages the user's copy of a newly installed file, over the one that it replaces if no other tool needs that. */
export async function saveEditable(home: Home, lock: Lock, described: DescribedFile, staged: StagedFile[]) {
  const { namespace, sha256, tools } = described;
  if (/^\.+$/.test(namespace)) {
    throw new CodedError("invalid_input", "A namespace of only dots cannot name a folder. Use the site's domain.");
  }
  const entries = lockEntries(described);
  const replaced = replaceInstalled(lock, entries);
  const stem = tools[0]?.tool.name.replace(/[^\w-]/g, "_");
  for (let copy = 1; ; copy++) {
    const file = `${namespace}/${stem}${copy > 1 ? `-${copy}` : ""}.js`;
    const path = join(home.myTools, file);
    // Without case, as macOS compares names.
    const usesIt = (tool: LockedTool) => tool.saved_sha256 && tool.file.toLowerCase() === file.toLowerCase();
    const former = replaced.find(usesIt);
    const strangers = !former && existsSync(path) && currentHash(path) !== sha256;
    if (strangers || lock.installed.some(usesIt)) continue;
    if (former) await keepEdits(path, former);
    await mkdir(dirname(path), { recursive: true, mode: FOLDER_MODE });
    staged.push(await stageFile(path, described.bytes, FILE_MODE));
    for (const entry of entries) Object.assign(entry, { file, saved_sha256: sha256 });
    return path;
  }
}

/** Deletes the user's copies of tools that are gone from `lock`, unless another tool lives in the same file. */
export async function discardEditable(home: Home, lock: Lock, gone: LockedTool[]): Promise<void> {
  const inUse = new Set(lock.installed.map((tool) => editablePath(home, tool)?.toLowerCase()));
  for (const tool of gone) {
    const path = editablePath(home, tool);
    if (!path || inUse.has(path.toLowerCase())) continue;
    await keepEdits(path, tool);
    await removeWithEmptyFolders(path, home.myTools);
  }
}

interface Edited {
  group: FileGroup;
  path: string;
}

export function editedFiles(home: Home, lock: Lock): Edited[] {
  return groupByFile(lock.installed).flatMap((group) => {
    const path = editablePath(home, group[0]);
    const hash = path && currentHash(path);
    return path && hash && hash !== group[0].sha256 ? [{ group, path }] : [];
  });
}

async function adoptEdit(home: Home, lock: Lock, { group, path }: Edited, bytes: Buffer) {
  const [{ namespace, file, saved_sha256 }] = group;
  const described = await describeFile({ namespace, file: path, bytes }, home);
  // A tool of this file that was since replaced or removed stays so.
  const [loaded] = await loadFiles(home, { ...lock, sources: [], installed: group });
  const former = loaded?.definitions.map(({ tool }) => tool.name) ?? [];
  const entries = lockEntries(described)
    .filter(({ name }) => !former.includes(name) || group.some((tool) => tool.name === name))
    .map((entry) => ({ ...entry, file, saved_sha256 }));
  if (entries.length === 0) throw new Error("It no longer defines any of its installed tools.");
  const next = { ...lock, installed: lock.installed.filter((tool) => !group.includes(tool)) };
  replaceInstalled(next, entries);
  storeFile(home, described);
  lock.installed = next.installed;
}

/** So that a broken edit is evaluated once and not on every read. */
const refusedEdits = new Map<string, string>();

/** Covers the rest of the namespace too: an edit that was too large may fit once another file has gone. */
function editKey(lock: Lock, { group, path }: Edited, bytes: Buffer): string {
  const neighbours = allTools(lock).filter(({ namespace }) => namespace === group[0].namespace);
  return path + sha256Of(bytes) + sha256Of(neighbours.map(({ sha256 }) => sha256).join());
}

/** Installs the user's edits. For one that is broken, the last good version stays and a warning says why. */
export async function adoptEdits(home: Home, lock: Lock): Promise<Warning[]> {
  const warnings: Warning[] = [];
  for (const edited of editedFiles(home, lock)) {
    const bytes = await readFile(edited.path).catch(nullIfMissing);
    if (!bytes) continue;
    const key = editKey(lock, edited, bytes);
    if (!refusedEdits.has(key)) {
      await adoptEdit(home, lock, edited, bytes).catch((error: unknown) => {
        // The disk's fault is not the edit's, which is tried again.
        if (error instanceof Error && "syscall" in error) throw error;
        refusedEdits.set(key, messageOf(error));
      });
    }
    const cause = refusedEdits.get(key);
    if (cause === undefined) continue;
    const message = `The edit of ${edited.path} is not installed, and the last good version stays. ${cause}`;
    warnings.push({ code: "invalid_tool", message });
  }
  return warnings;
}
