import { messageOf } from "../../../shared/base/errors.ts";
import { VERSION } from "../../../shared/base/product.ts";
import type { BrowserStatus } from "../../../shared/protocol/shapes.ts";
import { type ConnectedProfile, connectedProfiles } from "../../backends/extension/profiles.ts";
import type { Home } from "../../system/home.ts";
import { libraryFeed } from "../../library/feed.ts";
import { GET_ACCESS } from "../../chrome/denied.ts";
import { BROWSERS } from "../../chrome/browsers.ts";
import { broken, type Check, fine, warning } from "./check.ts";
import { checkProfile } from "./check-bridge.ts";
import { checkClients } from "./check-clients.ts";
import { checkExtensionOnDisk } from "./check-extension.ts";
import { checkHost, type Subject } from "./check-host.ts";
import { loadedExtensions } from "../../chrome/preferences.ts";
import { shellWord } from "../../install/launchers.ts";
import { FLAG_NAME, FLAG_ON, isBrowserRunning, isHidden, lockHolder, readFlag } from "../../chrome/local-state.ts";
import { locate, type Target, type TargetOptions } from "../../chrome/locate.ts";
import { readRecord, type SetupEntry } from "../../install/record.ts";
import { extensionsPage } from "../../chrome/extensions-page.ts";
import { type System, thisSystem } from "../../system/platform.ts";

export interface StatusReport {
  ok: boolean;
  version: string;
  /** The first broken link, which is the one to mend. */
  problem: Check | null;
  checks: Check[];
  profiles: BrowserStatus[];
}

/** Without options: a browser that was set up, a running one first, then the latest. */
async function chooseTarget(options: TargetOptions, entries: SetupEntry[], system: System): Promise<Target> {
  if (options.userDataDir) {
    const { dataDir } = locate(options, system);
    return locate({ browser: entries.find((entry) => entry.dataDir === dataDir)?.browser, ...options }, system);
  }
  const candidates = entries.filter(({ browser }) => browser === (options.browser ?? browser));
  const running = await Promise.all(candidates.map(({ dataDir }) => isBrowserRunning(dataDir)));
  const entry = candidates.at(running.lastIndexOf(true));
  if (!entry) return locate(options, system);
  return {
    ...locate({ browser: entry.browser, userDataDir: entry.dataDir }, system),
    customDataDir: entry.customDataDir,
  };
}

function setupSentence({ browser, dataDir, customDataDir }: Target, { platform }: System): string {
  const folder = customDataDir ? ` --user-data-dir ${shellWord(dataDir, platform)}` : "";
  return `Run: xwebmcp setup chrome --browser ${browser}${folder}`;
}

async function checkLibrary(home: Home): Promise<Check> {
  const { files, warnings } = await libraryFeed(home).readLibrary({});
  const count = new Set(files.flatMap(({ namespace, tools }) => tools.map(({ tool }) => `${namespace}/${tool.name}`)))
    .size;
  if (warnings.length === 0) return fine("installed tools", String(count));
  const detail = `${count}; ${warnings.map(({ message }) => message).join(" ")}`;
  return warning("installed tools", "library_damaged", detail, "Add the source again with `xwebmcp add`.");
}

/** What a page has shown outranks the file, which a command-line switch or a policy may overrule. */
async function checkFlag({ target, runSetup }: Subject, profiles: BrowserStatus[], running: boolean): Promise<Check> {
  if (profiles.some(({ webmcp }) => webmcp)) return fine("flag", "on");
  const without = "so tools in frames of other sites are not seen; all others work";
  const on = (await readFlag(target.dataDir).catch(() => null)) === FLAG_ON;
  if (on && profiles.every(({ webmcp }) => webmcp === null)) return fine("flag", "on");
  if (on) return warning("flag", "flag_not_in_effect", `on but not in effect, ${without}`, "Restart the browser.");
  const whileRunning = `Enable ${BROWSERS[target.browser].scheme}://flags/#${FLAG_NAME}, or quit the browser first. `;
  return warning("flag", "flag_off", `off, ${without}`, `${running ? whileRunning : ""}${runSetup}`);
}

function checkBrowser({ browser, dataDir }: Target, running: boolean, needed: boolean): Check {
  const { title } = BROWSERS[browser];
  if (running) return fine("browser", `${title}, running (${dataDir})`);
  const fault = needed ? broken : warning;
  return fault("browser", "browser_not_running", `${title} is not running (${dataDir})`, `Start ${title}.`);
}

/** Those whose host this browser started. Where that cannot be seen, its preferences say whether it can have any. */
async function profilesIn(dataDir: string, profiles: ConnectedProfile[]): Promise<ConnectedProfile[]> {
  const holder = await lockHolder(dataDir);
  const possible = (await isBrowserRunning(dataDir)) && (await loadedExtensions(dataDir)).length > 0;
  return profiles.filter(({ browserPid }) => (holder && browserPid ? browserPid === holder.pid : possible));
}

async function checkLinks(subject: Subject, recordedNode: string | undefined, named: boolean) {
  const { home, target } = subject;
  const hidden = await isHidden(target.dataDir);
  const [running, connected, host] = await Promise.all([
    isBrowserRunning(target.dataDir),
    connectedProfiles(home).then((all) => (named && !hidden ? profilesIn(target.dataDir, all) : all)),
    checkHost(subject, recordedNode),
  ]);
  const trips = await Promise.all(connected.map((profile) => checkProfile(subject, profile, connected.length > 1)));
  const profiles = trips.flatMap(({ status }) => status ?? []);
  const unseen = `unknown: the system does not permit access to ${target.dataDir}`;
  const browser = hidden
    ? [warning("browser", "data_folder_denied", unseen, GET_ACCESS)]
    : [checkBrowser(target, running, named || connected.length === 0), await checkFlag(subject, profiles, running)];
  const checks = [...browser, ...host];
  if (connected.length > 0) return { checks: [...checks, ...trips.flatMap((trip) => trip.checks)], profiles };

  if (!hidden) checks.push(await checkExtensionOnDisk(subject));
  const repair = `Open the profile that has the extension, or reload the extension on ${extensionsPage(target)}.`;
  const bridge = checks.some(({ state }) => state === "broken")
    ? broken("bridge", "not_connected", "not connected", "Mend the links above.")
    : broken("bridge", "host_not_running", "not connected: the extension has not started the native host", repair);
  return { checks: [...checks, bridge], profiles };
}

export async function status(home: Home, options: TargetOptions): Promise<StatusReport> {
  const system = thisSystem();
  const record = await readRecord(home);
  const checks = [fine("home", home.root), await checkLibrary(home)];
  const target = await chooseTarget(options, record?.browsers ?? [], system).catch((error: unknown) => {
    checks.push(broken("browser", "browser_unusable", "none that can work", messageOf(error)));
  });
  const named = options.browser !== undefined || options.userDataDir !== undefined;
  const links =
    target &&
    (await checkLinks({ home, target, system, runSetup: setupSentence(target, system) }, record?.node, named));
  checks.push(...(links?.checks ?? []), ...(await checkClients({ home, system })));

  // Starting the browser mends nothing while its files are wrong, so that advice comes after theirs.
  const faults = checks.filter(({ state }) => state === "broken");
  const problem =
    faults.find(({ code }) => code !== "browser_not_running" && code !== "not_connected") ?? faults[0] ?? null;
  return { ok: problem === null, version: VERSION, problem, checks, profiles: links?.profiles ?? [] };
}

export function statusLines({ checks, problem }: StatusReport): string[] {
  const lines = checks.map(({ link, state, detail, repair }) =>
    state === "warning" ? `${link}: ${detail}\n  note: ${repair}` : `${link}: ${detail}`,
  );
  return problem ? [...lines, "", `Broken link: ${problem.link} (${problem.code})`, problem.repair ?? ""] : lines;
}
