import { NATIVE_HOST_NAME } from "../../shared/base/product.ts";
import { BROWSER_NAMES, BROWSERS, type BrowserName } from "./browsers.ts";
import { pathsOf, type System } from "../system/platform.ts";

export interface TargetOptions {
  browser?: BrowserName;
  userDataDir?: string;
}

/** One data folder of one browser, and where that browser looks for native hosts. */
export interface Target {
  browser: BrowserName;
  program: string | null;
  dataDir: string;
  customDataDir: boolean;
  manifests: string[];
  /** On Windows: keys whose default value names the manifest. */
  registryKeys: string[];
}

const MANIFEST_FILE = `${NATIVE_HOST_NAME}.json`;
const LINUX_PROGRAM_FOLDERS = ["/usr/bin", "/usr/local/bin"];

function configFolder({ platform, userHome, env }: System): string {
  const { join } = pathsOf(platform);
  if (platform === "win32") return env.LOCALAPPDATA || join(userHome, "AppData", "Local");
  if (platform === "darwin") return join(userHome, "Library", "Application Support");
  return env.CHROME_CONFIG_HOME || env.XDG_CONFIG_HOME || join(userHome, ".config");
}

function defaultDataDir(browser: BrowserName, system: System): string {
  const { platform } = system;
  const data = BROWSERS[browser];
  const folder = platform === "win32" ? `${data.win32.folder}\\User Data` : data[platform].dataDir;
  return pathsOf(platform).join(configFolder(system), folder);
}

function programPaths(browser: BrowserName, system: System): string[] {
  const { platform, userHome, env } = system;
  const { join } = pathsOf(platform);
  const { linux, darwin, win32 } = BROWSERS[browser];
  if (platform === "darwin") {
    return ["/", userHome].map((root) => join(root, `Applications/${darwin.app}.app/Contents/MacOS`, darwin.app));
  }
  if (platform === "win32") {
    const roots = [env.ProgramFiles, env["ProgramFiles(x86)"], configFolder(system)];
    return roots.flatMap((root) => (root ? [join(root, win32.folder, "Application", win32.program)] : []));
  }
  const folders = [...(env.PATH ?? "").split(":").filter(Boolean), ...LINUX_PROGRAM_FOLDERS];
  return linux.commands.flatMap((command) => folders.map((folder) => join(folder, command)));
}

function hasSnap(browser: BrowserName, system: System): boolean {
  const { snap } = BROWSERS[browser].linux;
  return snap !== undefined && system.realPath(`/snap/bin/${snap}`) !== null;
}

function hasFlatpak(browser: BrowserName, system: System): boolean {
  const { flatpak } = BROWSERS[browser].linux;
  const roots = ["/var/lib/flatpak", `${system.userHome}/.local/share/flatpak`];
  return flatpak !== undefined && roots.some((root) => system.realPath(`${root}/app/${flatpak}`) !== null);
}

/** An installation that is free to start a native host. */
function findProgram(browser: BrowserName, system: System): string | null {
  const usable = (path: string) => {
    const real = system.realPath(path);
    // Ubuntu's chromium-browser is only a script that starts the Snap.
    const startsSnap = path === "/usr/bin/chromium-browser" || path === "/bin/chromium-browser";
    return real !== null && !/^\/snap\/|\/bin\/snap$/.test(real) && !(startsSnap && hasSnap(browser, system));
  };
  return programPaths(browser, system).find(usable) ?? null;
}

function confined(title: string, packaging: string): Error {
  return new Error(
    `${title} is installed as a ${packaging}, whose sandbox cannot start xwebmcp's native host, so it cannot work. ` +
      "Install Chrome, Chromium, Edge or Brave from a .deb or .rpm package, and run this again.",
  );
}

function refuseConfined(browsers: BrowserName[], system: System): void {
  for (const browser of browsers) {
    if (hasSnap(browser, system)) throw confined(BROWSERS[browser].title, "Snap");
    if (hasFlatpak(browser, system)) throw confined(BROWSERS[browser].title, "Flatpak");
  }
}

/** A channel's program may be a plain `chrome`, in a folder that has the channel's name. */
const INSTALLATION_NAMES: [BrowserName, RegExp][] = [
  ["beta", /^(google.)?chrome.beta$/],
  ["dev", /^(google.)?chrome.(dev|unstable)$/],
  ["canary", /^(google.)?chrome.(canary|sxs)$/],
  ["chromium", /^chromium$/],
];

function browserNamedBy(program: string): BrowserName | undefined {
  const parts = program.toLowerCase().split(/[\\/]/);
  const [name = "", folder = ""] = parts.filter((part) => part !== "application").reverse();
  const brand = (["chromium", "edge", "brave"] as const).find((each) => name.includes(each));
  return brand ?? INSTALLATION_NAMES.find(([, pattern]) => pattern.test(name) || pattern.test(folder))?.[0];
}

/** The browser to start for a profile of our own: `CHROME_PATH`, else the first one installed. */
export function findBrowser(system: System): { browser: BrowserName; program: string } | null {
  const chosen = system.env.CHROME_PATH;
  if (chosen) {
    const real = system.realPath(chosen);
    if (real === null) throw new Error(`CHROME_PATH is ${chosen}, which does not exist.`);
    return { browser: browserNamedBy(chosen) ?? browserNamedBy(real) ?? "chrome", program: chosen };
  }
  for (const browser of BROWSER_NAMES) {
    const program = findProgram(browser, system);
    if (program) return { browser, program };
  }
  return null;
}

/** Throws, with the reason, when there is no browser that can work. */
export function locate({ browser: named, userDataDir }: TargetOptions, system: System): Target {
  const { platform, userHome } = system;
  const { join, resolve } = pathsOf(platform);
  const found = named ? { browser: named, program: findProgram(named, system) } : findBrowser(system);
  const browser = found?.browser ?? "chrome";
  const data = BROWSERS[browser];
  const dataDir = userDataDir ? resolve(userDataDir) : defaultDataDir(browser, system);

  if (platform === "linux") {
    if (dataDir.startsWith(`${userHome}/snap/`)) throw confined("That browser", "Snap");
    if (dataDir.startsWith(`${userHome}/.var/app/`)) throw confined("That browser", "Flatpak");
    if (!found?.program && !userDataDir) refuseConfined(named ? [named] : BROWSER_NAMES, system);
  }
  if (!found && !userDataDir) {
    throw new Error("No Chrome, Chromium, Edge or Brave was found. Install one, or set CHROME_PATH to its program.");
  }

  const common = { browser, program: found?.program ?? null, dataDir, customDataDir: Boolean(userDataDir) };
  const manifestIn = (folder: string) => join(folder, "NativeMessagingHosts", MANIFEST_FILE);
  if (platform === "win32") {
    const keyOf = (vendor: string) => `HKCU\\Software\\${vendor}\\NativeMessagingHosts\\${NATIVE_HOST_NAME}`;
    return { ...common, manifests: [manifestIn(dataDir)], registryKeys: data.win32.registryKeys.map(keyOf) };
  }
  const fixed = data.fixedHostFolder?.[platform];
  const folders = new Set([dataDir, ...(fixed ? [join(configFolder(system), fixed)] : [])]);
  return { ...common, manifests: [...folders].map(manifestIn), registryKeys: [] };
}
