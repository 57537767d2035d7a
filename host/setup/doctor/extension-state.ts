import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { EXTENSION_ID } from "../../../shared/base/product.ts";
import { readJsonIfValid } from "../../system/files.ts";

const preferencesSchema = z.object({
  extensions: z.object({
    settings: z.object({
      [EXTENSION_ID]: z.object({
        path: z.string(),
        disable_reasons: z.union([z.array(z.number()), z.number()]).optional(),
      }),
    }),
  }),
});

export interface LoadedExtension {
  folder: string;
  enabled: boolean;
}

async function loadedIn(file: string): Promise<LoadedExtension[]> {
  const settings = (await readJsonIfValid(file, preferencesSchema))?.extensions.settings[EXTENSION_ID];
  return settings ? [{ folder: settings.path, enabled: ![settings.disable_reasons].flat().some(Boolean) }] : [];
}

async function pathsIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
}

/** What the profiles in a data folder say of our extension. The browser writes this up to ten seconds late. */
export async function loadedExtensions(dataDir: string): Promise<LoadedExtension[]> {
  const profiles = await pathsIn(dataDir);
  const files = profiles.flatMap((profile) => ["Preferences", "Secure Preferences"].map((file) => join(profile, file)));
  return (await Promise.all(files.map(loadedIn))).flat();
}

/**
 * Those of `profiles` that live in this data folder. The extension stores its random id before it connects, and the
 * browser writes an extension's storage at once, unlike its preferences.
 */
export async function profilesIn<Profile extends { id: string }>(dataDir: string, profiles: Profile[]) {
  const stores = (await pathsIn(dataDir)).map((profile) => join(profile, "Local Extension Settings", EXTENSION_ID));
  const files = (await Promise.all(stores.map(pathsIn))).flat();
  const contents = await Promise.all(files.map((file) => readFile(file).catch(() => null)));
  return profiles.filter(({ id }) => contents.some((content) => content?.includes(id)));
}
