import { existsSync } from "node:fs";
import { readRecords, removeRecord } from "../bridge/records.ts";
import { endAllSessions } from "../shell/join.ts";
import type { Home } from "../system/home.ts";
import { deniedMessage } from "../chrome/denied.ts";
import { BROWSERS } from "../chrome/browsers.ts";
import { launcherPaths } from "../install/launchers.ts";
import {
  backupFile,
  FLAG_NAME,
  FLAG_ON,
  isBrowserRunning,
  isHidden,
  readFlag,
  writeFlag,
} from "../chrome/local-state.ts";
import { removeAllClients } from "./setup-client.ts";
import { purgeHome, remove } from "./purge.ts";
import { readRecord, recordFile, type SetupEntry, writeRecord } from "../install/record.ts";
import { unregister } from "../chrome/registration.ts";
import { thisSystem } from "../system/platform.ts";

/** Returns false if that must wait until the browser is closed. A flag that the user turned on stays on. */
async function restoreFlag({ dataDir, flagBefore }: SetupEntry): Promise<boolean> {
  if (flagBefore === undefined) return true;
  const flag = await readFlag(dataDir).catch(() => undefined);
  // Settings that cannot be read may need their backup.
  if (flag === undefined) return true;
  if (flag === FLAG_ON) {
    if (await isBrowserRunning(dataDir)) return false;
    await writeFlag(dataDir, flagBefore);
  }
  await remove(backupFile(dataDir));
  return true;
}

/** Undoes set-up, and returns what to tell the user. Deletes only what we made: the home may be any folder. */
export async function uninstall(home: Home, purge: boolean): Promise<string[]> {
  const record = await readRecord(home);
  if (!record && existsSync(recordFile(home))) {
    throw new Error(
      `${recordFile(home)} is damaged, so what set-up did is not known. Run \`xwebmcp setup chrome\`, then this again.`,
    );
  }
  const clients = await removeAllClients({ home, system: thisSystem() });
  const lines = [...clients.lines, ...clients.failures.map((failure) => `${failure} Remove xwebmcp from it by hand.`)];
  const waiting: SetupEntry[] = [];
  for (const entry of record?.browsers ?? []) {
    const { title, scheme } = BROWSERS[entry.browser];
    await unregister(entry, launcherPaths(thisSystem().platform, home.app).nativeHost);
    lines.push(`Removed the native host from ${title} (${entry.dataDir}). Remove xwebmcp on ${scheme}://extensions.`);
    const hidden = entry.flagBefore !== undefined && (await isHidden(entry.dataDir));
    if (!hidden && (await restoreFlag(entry))) continue;
    waiting.push(entry);
    const obstacle = hidden
      ? `${deniedMessage(entry.dataDir)} The WebMCP flag may still be on: run this again`
      : `${title} is running, so its WebMCP flag is still on. Quit it and run this again`;
    lines.push(`${obstacle}, or reset ${scheme}://flags/#${FLAG_NAME}.`);
  }
  if (!record) lines.push(`No browser is set up for ${home.root}.`);

  await endAllSessions(home);
  if (record) await Promise.all([home.app, home.extension].map(remove));
  for (const host of await readRecords(home)) removeRecord(host);
  if (record && waiting.length > 0) await writeRecord(home, { node: record.node, browsers: waiting, clients: [] });
  else await remove(recordFile(home));

  if (!purge) return [...lines, `Kept your tools in ${home.root}. \`xwebmcp uninstall --purge\` deletes them.`];
  const left = await purgeHome(home);
  return [
    ...lines,
    `Deleted xwebmcp's tools, REPL memory, scratch files and launched profiles in ${home.root}.`,
    ...left.map((path) => `Left ${path}, which holds something that xwebmcp may not have made.`),
  ];
}
