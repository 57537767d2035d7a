import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CodedError, ignore, messageOf } from "../../../shared/base/errors.ts";
import { connectedProfiles } from "../extension/profiles.ts";
import { type Home, homeAt, RUN_OVERRIDE } from "../../system/home.ts";
import { runningBuild, writeLaunchers } from "../../install/app-copy.ts";
import { DevToolsPipe } from "./devtools-pipe.ts";
import { applyGrants } from "./launch-grants.ts";
import { claimSlot } from "./launch-slot.ts";
import { HOST_OVERRIDE, launcherPaths } from "../../install/launchers.ts";
import { locate, type Target } from "../../chrome/locate.ts";
import {
  readManifest,
  type Registration,
  register,
  registeredManifest,
  unregister,
} from "../../chrome/registration.ts";
import { turnFlagOn } from "../../install/install.ts";
import { thisSystem } from "../../system/platform.ts";

export interface LaunchOptions {
  home: Home;
  headless: boolean;
  /** Chrome match patterns, as `grantOrigins` gives them. */
  grants: string[];
  chromeArgs?: string[];
  log?: (line: string) => void;
}

export interface LaunchedBrowser {
  /** The same home, but with a `run` folder in which this browser is the only profile. */
  home: Home;
  /** Settles when the browser has gone, for whatever reason. */
  exited: Promise<void>;
  close(): Promise<void>;
}

const CONNECT_MS = 45_000;
const QUIT_MS = 5000;

/** The clean-up after this process's last browser, which must not undo the start of its next one. */
let lastCleanUp = Promise.resolve();

function chromeFlags(dataDir: string, { headless, chromeArgs = [] }: LaunchOptions): string[] {
  return [
    `--user-data-dir=${dataDir}`,
    // Branded Chrome loads an unpacked extension unattended only over this pipe. It also quits when the pipe closes.
    "--remote-debugging-pipe",
    "--enable-unsafe-extension-debugging",
    "--no-first-run",
    "--no-default-browser-check",
    "--hide-crash-restore-bubble",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    ...(headless ? ["--headless", "--window-size=1280,900"] : []),
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ...chromeArgs,
    "about:blank",
  ];
}

/** Where a browser looks outside its data folder, a working registration stays: its launcher hands over to ours. */
async function registerBeside({ manifests, registryKeys }: Target, launcher: string): Promise<Registration> {
  const works = async (file: string | null) => file !== null && existsSync((await readManifest(file))?.path ?? "");
  const free: Registration = { manifests: manifests.slice(0, 1), registryKeys: [] };
  for (const file of manifests.slice(1)) if (!(await works(file))) free.manifests.push(file);
  for (const key of registryKeys) if (!(await works(await registeredManifest(key)))) free.registryKeys.push(key);
  await register(free, launcher);
  return free;
}

function watchExit(chrome: ChildProcess) {
  let lastWords = "";
  chrome.stderr?.setEncoding("utf8").on("data", (text: string) => {
    lastWords = (lastWords + text).slice(-1500);
  });
  const exited = new Promise<void>((resolve) => {
    chrome.on("exit", () => resolve());
    chrome.on("error", (error) => {
      lastWords = error.message;
      resolve();
    });
  });
  return { exited, lastWords: () => lastWords.trim() };
}

/** Starts a profile of our own, set up and connected. It opens no port, and it ends when this process does. */
export async function launchBrowser(options: LaunchOptions): Promise<LaunchedBrowser> {
  const system = thisSystem();
  const { platform, env } = system;
  const build = runningBuild();
  const { program } = locate({}, system);
  if (platform === "linux" && !options.headless && !env.DISPLAY && !env.WAYLAND_DISPLAY) {
    throw new Error("There is no display for a browser window. Add --headless, or pass DISPLAY to this server.");
  }

  await lastCleanUp;
  const slot = await claimSlot(options.home);
  if (slot.number > 1)
    options.log?.(`Another server has the usual launched profile, so this one uses ${slot.dataDir}.`);
  const home = homeAt(options.home.root, join(slot.folder, "run"));
  const launcher = launcherPaths(platform, slot.folder).nativeHost;
  await writeLaunchers(platform, slot.folder, build.host, home);
  const registration = await registerBeside(locate({ userDataDir: slot.dataDir }, system), launcher);
  await turnFlagOn(slot.dataDir);

  const chrome = spawn(program ?? "", chromeFlags(slot.dataDir, options), {
    env: { ...env, [RUN_OVERRIDE]: home.run, [HOST_OVERRIDE]: launcher },
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
  });
  const { exited, lastWords } = watchExit(chrome);
  const cleanUp = () => unregister(registration, launcher).then(() => writeFile(slot.ownerFile, ""));
  const released = exited.then(() => (lastCleanUp = cleanUp().catch(ignore)));
  const pipe = new DevToolsPipe(chrome);
  const close = async () => {
    const timer = setTimeout(() => chrome.kill("SIGKILL"), QUIT_MS);
    pipe.send("Browser.close").catch(ignore);
    await released;
    clearTimeout(timer);
  };

  const starting = new AbortController();
  const { signal } = starting;
  const connect = async () => {
    await pipe.send("Extensions.loadUnpacked", { path: build.extension });
    await applyGrants(pipe, options.grants, join(slot.folder, "granted.json"));
    while ((await connectedProfiles(home)).length === 0) await sleep(20, undefined, { signal });
  };
  try {
    await Promise.race([
      connect(),
      exited.then(() => Promise.reject(new Error("it quit"))),
      sleep(CONNECT_MS, null, { signal }).then(() => Promise.reject(new Error("its extension did not connect"))),
    ]);
    return { home, exited, close };
  } catch (error) {
    await close();
    const advice = "Set CHROME_PATH to a current Chrome or Chromium.";
    throw new CodedError(
      "browser_not_connected",
      `${program} could not be launched: ${messageOf(error)}. ${advice}\n${lastWords()}`.trim(),
    );
  } finally {
    starting.abort();
  }
}
