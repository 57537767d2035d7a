import { decodeText } from "../system/files.ts";
import type { Home } from "../system/home.ts";
import { readAllowed } from "./store/allowed.ts";
import { describeFiles, isBroken } from "./store/describe.ts";
import { checkLockSizes, lockEntries } from "./store/entries.ts";
import { fullName, type Lock, type LockedSource, type LockedTool, urlOf } from "./store/lock.ts";
import { type ReadOptions, readSourceContent, type SourceContent } from "./sources/read.ts";
import { sourceKey } from "./sources/spec.ts";
import { UNREAD_TEXT } from "./sources/tree.ts";
import { currentHash, type DescribedFile, pathOf, readIntact, storeFile } from "./store/store.ts";
import { type UpdateListeners, updateLock } from "./store/update.ts";

/** One version of a tool. `text` is absent if its file was lost or damaged. */
export interface Version {
  tool: LockedTool;
  text?: string;
}

export interface Change {
  name: string;
  before?: Version;
  after?: Version;
}

export interface Skipped {
  file: string;
  message: string;
  /** The tools that stay as they were, in place of this file's. */
  kept: string[];
}

export interface AddReport {
  source: LockedSource;
  previous?: LockedSource;
  changes: Change[];
  skipped: Skipped[];
  /** Tools whose stored file had been damaged. */
  restored: string[];
  /** Tools that `install_tool` has its own version of, which stays in use. */
  mended: string[];
  /** For this source's namespaces, the further sites that the user allowed. */
  allowed: [namespace: string, sites: string[]][];
  /** A line for each allowed site that went with a namespace's last tool. */
  revoked: string[];
}

/** Separates the files that can be installed from those that cannot. */
async function sortOut(home: Home, { files }: SourceContent, { onProgress, signal }: ReadOptions) {
  const skipped: Skipped[] = [];
  const skip = (file: string, message: string) => skipped.push({ file, message, kept: [] });
  const readable = files.flatMap(({ content, ...selected }) => {
    if (typeof content !== "string") return [{ ...selected, bytes: content }];
    skip(selected.file, `${selected.file} ${UNREAD_TEXT[content]}.`);
    return [];
  });
  const results = await describeFiles(readable, {
    home,
    onProgress: (done, total) => {
      signal?.throwIfAborted();
      onProgress(`Checking tool files: ${done} of ${total}`);
    },
  });
  const good: DescribedFile[] = [];
  const tools = new Map<string, LockedTool>();
  for (const [index, result] of results.entries()) {
    if (isBroken(result)) {
      skip(result.file, result.error.message);
      continue;
    }
    const { status, notes } = readable[index] ?? {};
    const entries = lockEntries(result).map((entry) => ({
      ...entry,
      ...(status && { status }),
      ...(notes && { notes }),
    }));
    const rival = entries.map((entry) => tools.get(fullName(entry))).find(Boolean);
    if (rival) {
      skip(result.file, `${result.file} defines ${fullName(rival)}, as ${rival.file} does. Rename one of them.`);
      continue;
    }
    good.push(result);
    for (const entry of entries) tools.set(fullName(entry), entry);
  }
  return { good, tools, skipped };
}

function refuseConflicts(lock: Lock, own: LockedSource | undefined, tools: Map<string, LockedTool>): void {
  for (const other of lock.sources) {
    const names = other === own ? [] : other.tools.map(fullName).filter((name) => tools.has(name));
    if (names.length === 0) continue;
    const rest = names.length > 1 ? ` and ${names.length - 1} more` : "";
    throw new Error(
      `Two sources claim ${names[0]}${rest}: this one, and ${other.spec}, which is installed. ` +
        `Run \`xwebmcp remove ${other.spec}\` first, or add a narrower path.`,
    );
  }
}

function compare(home: Home, previous: LockedSource | undefined, source: LockedSource): Change[] {
  const version = (tool: LockedTool | undefined, from?: LockedSource): Version | undefined => {
    const bytes = tool && previous && readIntact(pathOf(home, tool, from), tool.sha256);
    return tool && { tool, text: bytes ? decodeText(bytes) : undefined };
  };
  const byName = (tools: LockedTool[] = []) => new Map(tools.map((tool) => [fullName(tool), tool]));
  const [before, after] = [byName(previous?.tools), byName(source.tools)];
  const names = [...new Set([...before.keys(), ...after.keys()])].sort();
  return names.flatMap((name) => {
    const [old, next] = [before.get(name), after.get(name)];
    const sameCode = old && next && (old.id === next.id || old.sha256 === next.sha256);
    // The Go program keeps no notes, so finding some is no change.
    const sameNotes = old?.notes === next?.notes || previous?.url === undefined;
    if (sameCode && old.status === next.status && sameNotes) return [];
    return [{ name, before: version(old, previous), after: version(next, source) }];
  });
}

/** Installs a source, or updates it. Any failure leaves the library as it was. */
export async function addSource(home: Home, text: string, options: ReadOptions): Promise<AddReport> {
  const content = await readSourceContent(text, options);
  const { origin } = content;
  const { good, tools, skipped } = await sortOut(home, content, options);
  if (good.length === 0) {
    throw new Error([`No tool file of ${origin.spec} can be installed.`, ...skipped.map((s) => s.message)].join("\n"));
  }
  const namespaces = new Set(good.map(({ namespace }) => namespace));
  // A damaged file allows nothing, and `list` reports it.
  const allowed = [...(await readAllowed(home).catch(() => []))].filter(([namespace]) => namespaces.has(namespace));
  const revoked: string[] = [];
  const listeners: UpdateListeners = { onRevoked: (lines) => revoked.push(...lines), onWarning: options.onWarning };
  const change = (lock: Lock) => {
    options.signal?.throwIfAborted();
    const key = sourceKey(origin.url, origin.path);
    const previous = lock.sources.find((each) => sourceKey(urlOf(each), each.path) === key);
    refuseConflicts(lock, previous, tools);

    const skippedFiles = new Map(skipped.map((each) => [each.file, each]));
    const restored: string[] = [];
    for (const old of previous?.tools ?? []) {
      const name = fullName(old);
      const intact = currentHash(pathOf(home, old, previous)) === old.sha256;
      if (!intact && tools.get(name)?.sha256 === old.sha256) restored.push(name);
      if (!intact || tools.has(name) || !skippedFiles.has(old.file)) continue;
      skippedFiles.get(old.file)?.kept.push(name);
      tools.set(name, old);
    }

    const source = { ...previous, ...origin, updated_at: previous?.updated_at ?? "", tools: [...tools.values()] };
    lock.sources = previous
      ? lock.sources.map((each) => (each === previous ? source : each))
      : [...lock.sources, source];
    checkLockSizes(lock);
    for (const file of good) storeFile(home, file);
    const changes = compare(home, previous, source);
    // A restored file counts, since the lock's change is what tells a running browser.
    if (changes.length + restored.length > 0 || previous?.commit !== source.commit) {
      source.updated_at = new Date().toISOString();
    }
    const mended = lock.installed.map(fullName).filter((name) => tools.has(name));
    return { source, previous, changes, skipped, restored, mended, allowed };
  };
  return { ...(await updateLock(home, change, listeners)), revoked };
}
