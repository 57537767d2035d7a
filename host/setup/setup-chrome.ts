import { VERSION } from "../../shared/base/product.ts";
import { connectedProfiles } from "../backends/extension/profiles.ts";
import type { Home } from "../system/home.ts";
import { isCopied, runningBuild } from "../install/app-copy.ts";
import { BROWSERS } from "../chrome/browsers.ts";
import { commandOf } from "./clients/register.ts";
import { offerClients, refreshSkills } from "./setup-client.ts";
import { reloadLine, waitForCalls } from "./upgrade.ts";
import { loadedExtensions } from "../chrome/preferences.ts";
import { extensionsPage, openManualStep } from "../chrome/extensions-page.ts";
import { launcherPaths } from "../install/launchers.ts";
import { backupFile, FLAG_NAME } from "../chrome/local-state.ts";
import { locate, type Target, type TargetOptions } from "../chrome/locate.ts";
import { isCurrent } from "../backends/extension/round-trip.ts";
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

export interface SetupOptions extends TargetOptions {
  open: boolean;
  wait: boolean;
}

export async function runSetup(home: Home, options: SetupOptions, print: (line: string) => void) {
  const system = thisSystem();
  const target = locate(options, system);
  const page = extensionsPage(target);
  const { cli } = launcherPaths(system.platform, home.app);
  const build = runningBuild();
  const changes = !(await isCopied(build, home));
  if (changes && options.wait) await waitForCalls(home, print);
  const flag = await install(build, home, target, system.platform);
  await refreshSkills({ home, system });

  print(`Set up xwebmcp ${VERSION} for ${BROWSERS[target.browser].title} (${target.dataDir}).`);
  if (!target.program)
    print("  That browser was not found in its usual places. Check --browser if it is not installed.");
  print(`  command: ${cli}`);
  print(`  extension: ${home.extension}`);
  print(`  native host: ${target.manifests.join(", ")}`);
  print(`  WebMCP flag: ${flagLine(flag, target)}`);

  const stale = (await connectedProfiles(home)).filter((profile) => changes || !isCurrent(profile));
  if (stale.length > 0 && options.wait) await waitForCalls(home, print);
  for (const line of await Promise.all(stale.map((profile) => reloadLine(home, profile, page)))) print(`\n${line}`);

  await offerClients({ home, system }, print);

  if (!(await loadedExtensions(target.dataDir)).some(({ folder, enabled }) => enabled && folder === home.extension)) {
    if (options.open) await openManualStep(home, target, system.platform);
    print(`\nOne step is manual, once for each profile. On ${page}, turn on Developer mode,`);
    print(`click Load unpacked, and choose this folder:\n  ${home.extension}`);
  }
  print(
    `\nGrant sites in the extension's popup. If something does not work, run: ${commandOf({ home, system })} status`,
  );
}
