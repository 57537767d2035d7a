import { existsSync } from "node:fs";
import { join } from "node:path";
import { broken, type Check, fine } from "./check.ts";
import type { Subject } from "./check-host.ts";
import { loadedExtensions } from "../../chrome/preferences.ts";
import { extensionsPage } from "../../chrome/extensions-page.ts";

/** With no connection to ask, only the browser's own files can tell. */
export async function checkExtensionOnDisk({ home, target, runSetup }: Subject): Promise<Check> {
  const page = extensionsPage(target);
  if (!existsSync(join(home.extension, "manifest.json"))) {
    return broken("extension", "extension_missing", `not in ${home.extension}`, runSetup);
  }
  const loaded = await loadedExtensions(target.dataDir);
  const enabled = loaded.find((each) => each.enabled && existsSync(each.folder));
  if (enabled) return fine("extension", `loaded from ${enabled.folder}`);
  if (loaded.some((each) => !each.enabled)) {
    return broken("extension", "extension_disabled", "turned off", `On ${page}, turn on Developer mode and xwebmcp.`);
  }
  const repair = `On ${page}, turn on Developer mode, click Load unpacked, and choose ${home.extension}`;
  return broken("extension", "extension_not_loaded", "not loaded in any profile", repair);
}
