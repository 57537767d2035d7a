import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { withFileLock } from "../../system/file-lock.ts";
import { writePrivateFile } from "../../system/files.ts";
import type { Home } from "../../system/home.ts";
import { isRunning } from "../../system/processes.ts";
import { isBrowserRunning } from "../../chrome/local-state.ts";
import { poll } from "../../system/poll.ts";

/** One of the lasting profiles that `mcp --launch` uses. */
export interface Slot {
  number: number;
  folder: string;
  dataDir: string;
  ownerFile: string;
}

const START_MS = 60_000;
const QUIT_MS = 10_000;

export const launchedFolder = (home: Home) => join(home.root, "launched");

function slotAt(home: Home, number: number): Slot {
  const folder = join(launchedFolder(home), String(number));
  return { number, folder, dataDir: join(folder, "data"), ownerFile: join(folder, "owner") };
}

async function hasOwner({ ownerFile, dataDir }: Slot): Promise<boolean> {
  const pid = Number(await readFile(ownerFile, "utf8").catch(() => ""));
  if (!pid || pid === process.pid || !isRunning(pid)) return false;
  // With no browser after this long, the owner has given it up, or the pid is now another program's.
  return (await isBrowserRunning(dataDir)) || Date.now() - (await stat(ownerFile)).mtimeMs < START_MS;
}

/** The browser of a server that was just killed is still quitting, and its logins are worth the wait. */
function browserQuits({ dataDir }: Slot): Promise<boolean | undefined> {
  return poll(async () => !(await isBrowserRunning(dataDir)), { everyMs: 50, forMs: QUIT_MS });
}

/** The first profile that no other server is using. Emptying its `ownerFile` gives it back. */
export function claimSlot(home: Home): Promise<Slot> {
  return withFileLock(join(launchedFolder(home), "claim"), async () => {
    for (let number = 1; ; number++) {
      const slot = slotAt(home, number);
      if ((await hasOwner(slot)) || !(await browserQuits(slot))) continue;
      await writePrivateFile(slot.ownerFile, String(process.pid));
      return slot;
    }
  });
}
