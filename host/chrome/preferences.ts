import { readdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { EXTENSION_ID } from "../../shared/base/product.ts";
import { readJsonIfValid } from "../system/files.ts";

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

/** What the profiles in a data folder say of our extension. The browser writes this up to ten seconds late. */
export async function loadedExtensions(dataDir: string): Promise<LoadedExtension[]> {
  const profiles = await readdir(dataDir).catch(() => []);
  const files = profiles.flatMap((name) =>
    ["Preferences", "Secure Preferences"].map((file) => join(dataDir, name, file)),
  );
  return (await Promise.all(files.map(loadedIn))).flat();
}
