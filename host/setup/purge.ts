import { existsSync } from "node:fs";
import { readdir, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { ignore } from "../../shared/base/errors.ts";
import { readJsonIfValid, removeWithEmptyFolders } from "../system/files.ts";
import type { Home } from "../system/home.ts";
import { readLock } from "../library/store/lock.ts";
import { editablePath } from "../library/store/my-tools.ts";
import { referencedFiles, storeFolder } from "../library/store/store.ts";
import { launchedFolder } from "../backends/launch/launch-slot.ts";

export const remove = (path: string) => rm(path, { recursive: true, force: true, maxRetries: 5 });

async function entriesNamed(folder: string, name: RegExp, recursive = false): Promise<string[]> {
  const names = await readdir(folder, { recursive }).catch(() => []);
  return names.filter((each) => name.test(each)).map((each) => join(folder, each));
}

async function versionedFile(path: string, key: string): Promise<string[]> {
  const stored = await readJsonIfValid(path, z.looseObject({ version: z.int() }));
  return stored && key in stored ? [path] : [];
}

/** The files that the lock lists, and our own stores, each in the form that we write. */
async function written(home: Home): Promise<string[]> {
  const lock = await readLock(home).catch(ignore);
  const slots = await entriesNamed(launchedFolder(home), /^\d+$/);
  const found = await Promise.all([
    entriesNamed(storeFolder(home), /^[0-9a-f]{64}\./),
    entriesNamed(home.myTools, /\.js\.[0-9a-f]{8}\.bak$/, true),
    entriesNamed(home.scratch, /^\d{8}T\d{6}-[0-9a-f]{8}\b/),
    entriesNamed(home.root, /^lock\.(good|damaged)\.json$/),
    entriesNamed(home.remoteDev, /^[0-9a-f]{16}-\d+\.json$/),
    entriesNamed(home.run, /^[0-9a-f]{12}\.(json|sock)$/),
    versionedFile(home.allowed, "allowed"),
    versionedFile(home.memory, "values"),
    versionedFile(home.kernel, "browsers"),
    versionedFile(home.remoteTabs, "tabs"),
    versionedFile(home.lock, "sources"),
  ]);
  return [
    ...(lock ? referencedFiles(home, lock).keys() : []),
    ...(lock?.installed.flatMap((tool) => editablePath(home, tool) ?? []) ?? []),
    ...slots.filter((slot) => existsSync(join(slot, "owner"))),
    ...found.flat(),
  ];
}

/** Deletes what we wrote, and returns the paths with a name of ours that hold something else. */
export async function purgeHome(home: Home): Promise<string[]> {
  const { root, ...named } = home;
  const places = [...Object.values(named), launchedFolder(home)];
  for (const path of await written(home)) {
    await remove(path);
    await removeWithEmptyFolders(path, root);
  }
  for (const folder of [storeFolder(home), ...places, root]) await rmdir(folder).catch(ignore);
  return places.filter((path) => existsSync(path));
}
