import { mkdirSync } from "node:fs";
import { sep } from "node:path";
import { CodedError, messageOf } from "../../shared/base/errors.ts";
import type { LibraryFeed, LibrarySnapshot } from "../../shared/protocol/library-feed.ts";
import { decodeText, fileStamp } from "../system/files.ts";
import { FOLDER_MODE, type Home } from "../system/home.ts";
import { allow, presentOwners, readAllowed, revoke } from "./store/allowed.ts";
import { loadFiles, toToolFile } from "./store/load.ts";
import { readLock } from "./store/lock.ts";
import { readIntact, referencedFiles, storedPath } from "./store/store.ts";
import { readLockWithEdits } from "./store/update.ts";
import { watchFolders } from "../system/watch.ts";

/** Never fails: what cannot be read is left out, and named in `warnings`. */
async function readLibrary(home: Home): Promise<LibrarySnapshot> {
  const snapshot: LibrarySnapshot = { files: [], allowed: [], warnings: [] };
  const warn = (error: unknown) => snapshot.warnings.push({ code: "library_unreadable", message: messageOf(error) });
  try {
    const { lock, warnings } = await readLockWithEdits(home);
    snapshot.warnings.push(...warnings);
    for (const file of await loadFiles(home, lock)) {
      if (file.problem) snapshot.warnings.push(file.problem);
      else snapshot.files.push(toToolFile(file));
    }
  } catch (error) {
    warn(error);
  }
  await readAllowed(home).then((allowed) => (snapshot.allowed = allowed), warn);
  return snapshot;
}

/** The text of the library's file with this hash. */
async function readSource(home: Home, hash: string): Promise<{ source: string }> {
  const ofGoProgram = async () =>
    [...referencedFiles(home, await readLock(home))].find(([, each]) => each === hash)?.[0];
  const bytes = readIntact(storedPath(home, hash), hash) ?? readIntact((await ofGoProgram()) ?? "", hash);
  if (bytes) return { source: decodeText(bytes) };
  throw new CodedError(
    "invalid_tool",
    "The tool's file is missing or no longer matches its hash, so it was not run. `xwebmcp list` names the repair.",
  );
}

export function libraryFeed(home: Home): LibraryFeed {
  return {
    readLibrary: () => readLibrary(home),
    readSource: ({ hash }) => readSource(home, hash),
    async setAllowed({ namespace, owner, domain, allowed }) {
      if (!allowed) await revoke(home, { namespace, owner, domain });
      else await allow(home, namespace, owner ? [owner] : presentOwners(await readLock(home), namespace), domain);
      return null;
    },
  };
}

export interface LibraryWatch {
  /** Looks now, so that a request which follows a command does not overtake the news of it. */
  catchUp(): void;
  stop(): Promise<void>;
}

/** Calls `onChange` when the lock, the allowed sites or one of the user's own tool files may have changed. */
export function watchLibrary(home: Home, onChange: () => void): LibraryWatch {
  mkdirSync(home.root, { recursive: true, mode: FOLDER_MODE });
  const stamp = () => `${fileStamp(home.lock)} ${fileStamp(home.allowed)}`;
  let told = stamp();
  const tell = () => {
    told = stamp();
    onChange();
  };
  const catchUp = () => {
    if (stamp() !== told) tell();
  };
  const wanted = (path: string) =>
    [home.lock, home.allowed, home.myTools].includes(path) || path.startsWith(home.myTools + sep);
  const onError = (message: string) => console.error(`Cannot watch ${home.root}: ${message}. Use \`xwebmcp attach\`.`);
  const { ready, stop } = watchFolders(home.root, wanted, { onChange: tell, onError });
  void ready.then(catchUp);
  return { catchUp, stop };
}
