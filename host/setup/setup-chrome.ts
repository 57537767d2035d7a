import { VERSION } from "../../shared/base/product.ts";
import { type ConnectedProfile, connectedProfiles } from "../backends/extension/profiles.ts";
import type { Home } from "../system/home.ts";
import { runningBuild } from "../install/app-copy.ts";
import { BROWSERS } from "../chrome/browsers.ts";
import { clientSetups } from "./clients.ts";
import { loadedExtensions } from "../chrome/preferences.ts";
import { extensionsPage, openManualStep } from "../chrome/extensions-page.ts";
import { launcherPaths } from "../install/launchers.ts";
import { backupFile, FLAG_NAME } from "../chrome/local-state.ts";
import { locate, type Target, type TargetOptions } from "../chrome/locate.ts";
import { isCurrent, reloadExtension } from "../backends/extension/round-trip.ts";
import { type FlagOutcome, install } from "../install/install.ts";
import { thisSystem } from "../system/platform.ts";

function flagLine(flag: FlagOutcome, { browser, dataDir }: Target): string {
  const { title, scheme } = BROWSERS[browser];
  const byHand = `enable ${scheme}://flags/#${FLAG_NAME} and relaunch. Only tools in frames of other sites need it.`;
  switch (flag.state) {
    case "already_on":
      return "on";
    case "turned_on":
      return flag.backedUp ? `turned on (backup: ${backupFile(dataDir)})` : "turned on";
    case "browser_running":
      return `not changed, because ${title} is running. Quit it and run this again, or ${byHand}`;
    case "unreadable":
      return `not changed. ${flag.reason} Instead, ${byHand}`;
  }
}

async function reloadLine(home: Home, profile: ConnectedProfile, page: string): Promise<string> {
  const back = await reloadExtension(home, profile);
  const name = `The extension in "${profile.name}"`;
  if (!back) return `${name} did not come back from its reload. On ${page}, turn on Developer mode and reload it.`;
  if (isCurrent(back)) return `${name} reloaded itself, and is version ${VERSION}.`;
  return `${name} is still version ${back.extensionVersion}, not ${VERSION}. Remove it on ${page}, and load ${home.extension}.`;
}

export async function runSetup(home: Home, options: TargetOptions & { open: boolean }, print: (line: string) => void) {
  const system = thisSystem();
  const target = locate(options, system);
  const page = extensionsPage(target);
  const { cli } = launcherPaths(system.platform, home.app);
  const { changed, flag } = await install(runningBuild(), home, target, system.platform);

  print(`Set up xwebmcp ${VERSION} for ${BROWSERS[target.browser].title} (${target.dataDir}).`);
  if (!target.program)
    print("  That browser was not found in its usual places. Check --browser if it is not installed.");
  print(`  command: ${cli}`);
  print(`  extension: ${home.extension}`);
  print(`  native host: ${target.manifests.join(", ")}`);
  print(`  WebMCP flag: ${flagLine(flag, target)}`);

  const stale = (await connectedProfiles(home)).filter((profile) => changed || !isCurrent(profile));
  for (const line of await Promise.all(stale.map((profile) => reloadLine(home, profile, page)))) print(`\n${line}`);

  if (!(await loadedExtensions(target.dataDir)).some(({ folder, enabled }) => enabled && folder === home.extension)) {
    if (options.open) await openManualStep(home, target, system.platform);
    print(`\nOne step is manual, once for each profile. On ${page}, turn on Developer mode,`);
    print(`click Load unpacked, and choose this folder:\n  ${home.extension}`);
  }

  print("\nAdd it to your MCP client:");
  for (const { client, file, text } of clientSetups(cli, system)) {
    print(`\n  ${client}${file ? `, in ${file}` : ""}:\n    ${text}`);
  }
  print("\nGrant sites in the extension's popup. If something does not work, run: xwebmcp status");
}
