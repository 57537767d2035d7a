import { existsSync } from "node:fs";
import { readdir, readFile, readlink } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import * as z from "zod";
import { nullIfMissing, writePrivateFile } from "../system/files.ts";
import { isRunning } from "../system/processes.ts";
import { explainDenied, isDenied } from "./denied.ts";

export const FLAG_NAME = "enable-webmcp-testing";
export const FLAG_ON = `${FLAG_NAME}@1`;

const FLAGS_PATH = ["browser", "enabled_labs_experiments"];
const stateSchema = z.object({
  browser: z.object({ enabled_labs_experiments: z.array(z.string()).optional() }).optional(),
});

export const localStateFile = (dataDir: string) => join(dataDir, "Local State");
export const backupFile = (dataDir: string) => `${localStateFile(dataDir)}.xwebmcp-backup`;

const isOurs = (flag: string) => flag === FLAG_NAME || flag.startsWith(`${FLAG_NAME}@`);

function flagsIn(text: string): string[] {
  return stateSchema.parse(JSON.parse(text)).browser?.enabled_labs_experiments ?? [];
}

/** Edits the one list in place. Writing the JSON out again would turn `1.0` into `1`, a value that Chrome then drops. */
export function withFlag(text: string, choice: string | null): string {
  const flags = [...flagsIn(text).filter((flag) => !isOurs(flag)), ...(choice ? [choice] : [])];
  return applyEdits(text, modify(text, FLAGS_PATH, flags, {}));
}

async function readState(dataDir: string): Promise<{ text: string; choice: string | null } | null> {
  const file = localStateFile(dataDir);
  const bytes = await readFile(file).catch(nullIfMissing).catch(explainDenied(file));
  if (!bytes) return null;
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    return { text, choice: flagsIn(text).findLast(isOurs) ?? null };
  } catch (cause) {
    throw new Error(`${file} could not be read as the browser's settings, and was left as it is.`, { cause });
  }
}

/** The flag's entry, such as `FLAG_ON`; `null` for the browser's default. */
export async function readFlag(dataDir: string): Promise<string | null> {
  return (await readState(dataDir))?.choice ?? null;
}

/** Only while the browser is closed: a running one writes its own copy over the file. */
export async function writeFlag(dataDir: string, choice: string | null): Promise<void> {
  const state = await readState(dataDir);
  if (state) await writePrivateFile(backupFile(dataDir), state.text);
  await writePrivateFile(localStateFile(dataDir), withFlag(state?.text ?? "{}", choice));
}

/** Whether the system keeps us from the folder, so that nothing can be told from its files. */
export function isHidden(dataDir: string): Promise<boolean> {
  return Promise.all([readdir(dataDir), readFile(localStateFile(dataDir)).catch(nullIfMissing)]).then(
    () => false,
    isDenied,
  );
}

/** The machine and process in the browser's own lock on its data folder. Windows has no such lock. */
export async function lockHolder(dataDir: string): Promise<{ host: string; pid: number } | null> {
  const [, host = "", pid] = /^(.*)-(\d+)$/.exec(await readlink(join(dataDir, "SingletonLock")).catch(() => "")) ?? [];
  return pid ? { host, pid: Number(pid) } : null;
}

/** A lock that a crash left does not count. */
export async function isBrowserRunning(dataDir: string): Promise<boolean> {
  // Windows deletes this file when its holder ends, however it ends.
  if (process.platform === "win32") return existsSync(join(dataDir, "lockfile"));
  const holder = await lockHolder(dataDir);
  if (!holder) return false;
  // A Mac's name changes with its network; elsewhere another name means another machine on a shared disk.
  return (holder.host !== hostname() && process.platform !== "darwin") || isRunning(holder.pid);
}
