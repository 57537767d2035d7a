import { rm } from "node:fs/promises";
import { ignore, messageOf } from "../../../shared/base/errors.ts";
import type { Allowance } from "../../../shared/protocol/library-feed.ts";
import type { Warning } from "../../../shared/protocol/shapes.ts";
import { withFileLock } from "../../system/file-lock.ts";
import type { StagedFile } from "../../system/files.ts";
import type { Home } from "../../system/home.ts";
import { writeStoredJson } from "../../system/stored-json.ts";
import { pinOwners, revokeWhere } from "./allowed.ts";
import { entryFields } from "./entries.ts";
import { loadFiles, lockedDefinitions } from "./load.ts";
import { type Lock, ownersIn, readLock } from "./lock.ts";
import { adoptEdits, discardEditable, editedFiles } from "./my-tools.ts";
import { startGrace, sweep } from "./store.ts";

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

export interface UpdateListeners {
  onRevoked?: (revoked: Allowance[]) => void;
  onWarning?: (message: string) => void;
}

interface Update {
  /** For each of the user's edits that could not be installed. */
  warnings: Warning[];
  /** Files that take their places only if the lock does. */
  staged: StagedFile[];
}

/**
 * The only way that the library changes. `change` stores the files it needs and edits `lock`; nothing counts until the
 * lock is renamed into place, so a failure or a kill before that leaves the library as it was.
 */
export function updateLock<T>(
  home: Home,
  change: (lock: Lock, update: Update) => T | Promise<T>,
  { onRevoked, onWarning }: UpdateListeners = {},
): Promise<T> {
  const staged: StagedFile[] = [];
  return withFileLock(home.lock, async (assertHeld) => {
    const lock = await readLock(home);
    await pinOwners(home);
    await expandGoEntries(home, lock);
    const before = structuredClone(lock);
    const result = await change(lock, { warnings: await adoptEdits(home, lock), staged });
    const changed = JSON.stringify(lock) !== JSON.stringify(before);
    if (changed) {
      startGrace(home, before, lock);
      assertHeld();
      await writeStoredJson(home.lock, lock);
    }
    for (const file of staged) await file.commit();

    // The change is made. What cannot be tidied must not make it look failed.
    // An older copy could bring back a tool that the user has removed, so it is worse than none.
    if (changed) await writeStoredJson(home.goodLock, lock).catch(() => rm(home.goodLock, { force: true }));
    const hasLeft = ({ namespace, owner }: Allowance) =>
      ownersIn(before, namespace).includes(owner) && !ownersIn(lock, namespace).includes(owner);
    if (changed) await revokeWhere(home, hasLeft).then(onRevoked, (error: unknown) => onWarning?.(messageOf(error)));
    await discardEditable(home, lock, before.installed)
      .then(() => sweep(home, lock))
      .catch(ignore);
    return result;
  }).finally(() => Promise.all(staged.map((file) => file.discard())));
}

/** The lock, once it holds the user's latest edits. */
export async function readLockWithEdits(home: Home): Promise<{ lock: Lock; warnings: Warning[] }> {
  const lock = await readLock(home);
  if (editedFiles(home, lock).length === 0) return { lock, warnings: [] };
  try {
    return await updateLock(home, (held, { warnings }) => ({ lock: held, warnings }));
  } catch (error) {
    const message = `The edits in ${home.myTools} could not be installed. ${messageOf(error)}`;
    return { lock, warnings: [{ code: "library_unreadable", message }] };
  }
}
