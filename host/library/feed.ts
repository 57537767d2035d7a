import { mkdirSync } from "node:fs";
import { sep } from "node:path";
import { CodedError, messageOf } from "../../shared/base/errors.ts";
import type { LibraryFeed, LibrarySnapshot } from "../../shared/protocol/library-feed.ts";
import { decodeText, fileStamp } from "../system/files.ts";
import { FOLDER_MODE, type Home } from "../system/home.ts";
import { readAllowed, setAllowed } from "./store/allowed.ts";
import { loadFiles, toToolFile } from "./store/load.ts";
import { readLock } from "./store/lock.ts";
import { readLockWithEdits } from "./store/my-tools.ts";
import { readIntact, referencedFiles, storedPath } from "./store/store.ts";
import { watchFolders } from "./store/watch.ts";

/** Never fails: what cannot be read is left out, and named in `warnings`. */
async function readLibrary(home: Home): Promise<LibrarySnapshot> {
  const snapshot: LibrarySnapshot = { files: [], allowed: {}, warnings: [] };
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
  await readAllowed(home).then((allowed) => (snapshot.allowed = Object.fromEntries(allowed)), warn);
  return snapshot;
}

/** The text of the library's file with this hash; `null` if none has it any more. */
export async function readSource(home: Home, hash: string): Promise<string | null> {
  if (!/^[0-9a-f]{64}$/.test(hash)) return null;
  const inStore = () => readIntact(storedPath(home, hash), hash);
  const ofGoProgram = async () =>
    [...referencedFiles(home, await readLock(home))]
      .map(([path, sha256]) => sha256 === hash && readIntact(path, hash))
      .find(Boolean);
  // The store again at the end, since an update meanwhile moves the Go program's files there.
  const bytes = inStore() || (await ofGoProgram()) || inStore();
  return bytes && decodeText(bytes);
}

export function libraryFeed(home: Home): LibraryFeed {
  return {
    readLibrary: () => readLibrary(home),
    async readSource({ hash }) {
      const source = await readSource(home, hash);
      if (source !== null) return { source };
      throw new CodedError(
        "invalid_tool",
        "The tool's file is missing or no longer matches its hash, so it was not run. `xwebmcp list` names the repair.",
      );
    },
    async setAllowed({ namespace, domain, allowed }) {
      await setAllowed(home, namespace, domain, allowed);
      return null;
    },
  };
}

/** Calls `onChange` when the lock, the allowed sites or one of the user's own tool files may have changed. */
export function watchLibrary(home: Home, onChange: () => void): () => Promise<void> {
  mkdirSync(home.root, { recursive: true, mode: FOLDER_MODE });
  const stamp = () => `${fileStamp(home.lock)} ${fileStamp(home.allowed)}`;
  const atStart = stamp();
  const wanted = (path: string) =>
    [home.lock, home.allowed, home.myTools].includes(path) || path.startsWith(home.myTools + sep);
  const onError = (message: string) => console.error(`Cannot watch ${home.root}: ${message}. Use \`xwebmcp attach\`.`);
  const { ready, stop } = watchFolders(home.root, wanted, { onChange, onError });
  void ready.then(() => stamp() === atStart || onChange());
  return stop;
}
