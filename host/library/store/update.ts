import { ignore, messageOf } from "../../../shared/base/errors.ts";
import type { Warning } from "../../../shared/protocol/shapes.ts";
import { withFileLock } from "../../system/file-lock.ts";
import type { Home } from "../../system/home.ts";
import { writeStoredJson } from "../../system/stored-json.ts";
import { revokeAll } from "./allowed.ts";
import { entryFields } from "./entries.ts";
import { loadFiles, lockedDefinitions } from "./load.ts";
import { allTools, type Lock, readLock } from "./lock.ts";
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
  change: (lock: Lock, editWarnings: Warning[]) => T | Promise<T>,
  { onRevoked, onWarning }: UpdateListeners = {},
): Promise<T> {
  return withFileLock(home.lock, async (assertHeld) => {
    const lock = await readLock(home);
    await expandGoEntries(home, lock);
    const before = structuredClone(lock);
    const result = await change(lock, await adoptEdits(home, lock));
    if (JSON.stringify(lock) !== JSON.stringify(before)) {
      startGrace(home, before, lock);
      assertHeld();
      await writeStoredJson(home.lock, lock);
    }
    // The next source to claim an emptied namespace must not inherit its sites.
    const left = namespacesOf(lock);
    const emptied = [...namespacesOf(before)].filter((namespace) => !left.has(namespace));
    await revokeAll(home, emptied).then(onRevoked, (error: unknown) => onWarning?.(messageOf(error)));
    // The change is made. What cannot be tidied must not make it look failed.
    await discardEditable(home, lock, before.installed)
      .then(() => sweep(home, lock))
      .catch(ignore);
    return result;
  });
}

/** The lock, once it holds the user's latest edits. */
export async function readLockWithEdits(home: Home): Promise<{ lock: Lock; warnings: Warning[] }> {
  const lock = await readLock(home);
  if (editedFiles(home, lock).length === 0) return { lock, warnings: [] };
  try {
    return await updateLock(home, (held, warnings) => ({ lock: held, warnings }));
  } catch (error) {
    const message = `The edits in ${home.myTools} could not be installed. ${messageOf(error)}`;
    return { lock, warnings: [{ code: "library_unreadable", message }] };
  }
}
