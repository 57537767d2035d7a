import { readFile, rename } from "node:fs/promises";
import { join, posix } from "node:path";
import { parse } from "jsonc-parser";
import { hasCode, ignore } from "../../shared/base/errors.ts";
import { withFileLock } from "../system/file-lock.ts";
import { stageFile } from "../system/files.ts";
import { FILE_MODE, type Home } from "../system/home.ts";
import { folderTree } from "./sources/folder.ts";
import { isToolFile } from "./sources/tree.ts";
import { describeFiles, isBroken } from "./store/describe.ts";
import { lockEntries } from "./store/entries.ts";
import { fullName, type Lock, readLock, wholeEntriesOf } from "./store/lock.ts";
import { storeFile } from "./store/store.ts";

export interface Repair {
  lock: Lock;
  /** `copy`: the lock as we last wrote it. `remains`: what was whole in the damaged one, and the user's own files. */
  from: "copy" | "remains";
}

/** The tools under `my-tools` need no lock to be found again. */
async function withOwnFiles(home: Home, lock: Lock): Promise<Lock> {
  const isLost = (file: string) => /^[^/]+\/[^/]+$/.test(file) && !lock.installed.some((tool) => tool.file === file);
  const lost = folderTree(home.myTools).list("").filter(isToolFile).filter(isLost);
  const files = await Promise.all(
    lost.map(async (file) => ({
      namespace: posix.dirname(file),
      file,
      bytes: await readFile(join(home.myTools, file)),
    })),
  );
  const installed = new Map(lock.installed.map((tool) => [fullName(tool), tool]));
  for (const file of await describeFiles(files, { home })) {
    if (isBroken(file)) continue;
    storeFile(home, file);
    for (const entry of lockEntries(file)) {
      if (!installed.has(fullName(entry))) installed.set(fullName(entry), { ...entry, saved_sha256: file.sha256 });
    }
  }
  return { ...lock, installed: [...installed.values()] };
}

/** Puts a whole lock in place of a damaged one, which is kept. `null` if it is not damaged. */
export function repairLock(home: Home): Promise<Repair | null> {
  return withFileLock(home.lock, async () => {
    try {
      await readLock(home);
      return null;
    } catch (error) {
      if (hasCode(error, "unsupported")) throw error;
    }
    const remains: unknown = parse(await readFile(home.lock, "utf8"));
    const copy = await readLock({ lock: home.goodLock }).catch(ignore);
    const hasTools = copy && copy.sources.length + copy.installed.length > 0;
    const lock = hasTools ? copy : await withOwnFiles(home, wholeEntriesOf(remains));
    const staged = await stageFile(home.lock, `${JSON.stringify(lock, null, 2)}\n`, FILE_MODE);
    await rename(home.lock, home.damagedLock);
    await staged.commit();
    return { lock, from: hasTools ? "copy" : "remains" };
  });
}
