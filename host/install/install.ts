import { existsSync } from "node:fs";
import { chmod, mkdir } from "node:fs/promises";
import { messageOf } from "../../shared/base/errors.ts";
import { withFileLock } from "../system/file-lock.ts";
import { FOLDER_MODE, type Home } from "../system/home.ts";
import { type Build, copyBuild, refuseForeignFolders, stableNode } from "./app-copy.ts";
import { launcherPaths } from "./launchers.ts";
import { FLAG_ON, isBrowserRunning, localStateFile, readFlag, writeFlag } from "../chrome/local-state.ts";
import type { Target } from "../chrome/locate.ts";
import { readRecord, recordFile, type SetupRecord, writeRecord } from "./record.ts";
import { register } from "../chrome/registration.ts";
import type { Platform } from "../system/platform.ts";

export type FlagOutcome =
  | { state: "already_on" | "browser_running" }
  | { state: "turned_on"; before: string | null; backedUp: boolean }
  | { state: "unreadable"; reason: string };

export async function turnFlagOn(dataDir: string): Promise<FlagOutcome> {
  let before: string | null;
  try {
    before = await readFlag(dataDir);
  } catch (error) {
    return { state: "unreadable", reason: messageOf(error) };
  }
  if (before === FLAG_ON) return { state: "already_on" };
  if (await isBrowserRunning(dataDir)) return { state: "browser_running" };
  const backedUp = existsSync(localStateFile(dataDir));
  await writeFlag(dataDir, FLAG_ON);
  return { state: "turned_on", before, backedUp };
}

type Entries = Pick<SetupRecord, "browsers" | "clients">;

/** Copies the program into the home, and keeps the record of what `then` does outside it. */
async function installWith<T>(build: Build, home: Home, platform: Platform, then: (entries: Entries) => Promise<T>) {
  await mkdir(home.root, { recursive: true, mode: FOLDER_MODE });
  return withFileLock(recordFile(home), async () => {
    const record = await readRecord(home);
    if (!record) await refuseForeignFolders(home);
    await chmod(home.root, FOLDER_MODE);
    await copyBuild(build, home, platform);
    const entries = { browsers: record?.browsers ?? [], clients: record?.clients ?? [] };
    const result = await then(entries);
    await writeRecord(home, { node: await stableNode(), ...entries });
    return result;
  });
}

/** For clients that use only `--cdp` or `--kernel`, or are registered before any browser. */
export function installProgram(build: Build, home: Home, platform: Platform): Promise<void> {
  return installWith(build, home, platform, async () => {});
}

/** Everything that `setup chrome` writes. */
export function install(build: Build, home: Home, target: Target, platform: Platform): Promise<FlagOutcome> {
  return installWith(build, home, platform, async (entries) => {
    await register(target, launcherPaths(platform, home.app).nativeHost);
    const flag = await turnFlagOn(target.dataDir);

    const { browser, dataDir, customDataDir, manifests, registryKeys } = target;
    const earlier = entries.browsers.find((entry) => entry.dataDir === dataDir);
    const entry = {
      browser,
      dataDir,
      customDataDir,
      manifests: [...new Set([...manifests, ...(earlier?.manifests ?? [])])],
      registryKeys: [...new Set([...registryKeys, ...(earlier?.registryKeys ?? [])])],
      flagBefore: flag.state === "turned_on" ? flag.before : earlier?.flagBefore,
    };
    entries.browsers = [...entries.browsers.filter((each) => each !== earlier), entry];
    return flag;
  });
}
