import { statSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Browser } from "../../shared/protocol/browser.ts";
import { TIMING } from "../../shared/base/limits.ts";
import { currentHome } from "../system/home.ts";
import { log } from "./output.ts";

export interface BrowserOptions {
  profile?: string;
  kernel?: string;
  cdp?: string;
  allowDir?: string[];
}

export interface ClientIdentity {
  /** Shown to the user in the side panel. */
  name: string;
  allTabs: boolean;
  /** The MCP client's folders, which a REPL may read. */
  roots?: () => Promise<string[]>;
}

function addFolder(path: string, folders: string[] = []): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new InvalidArgumentError("No such folder.");
  return [...folders, resolve(path)];
}

export function addBrowserOptions(command: Command): Command {
  return command
    .addOption(new Option("--profile <name>", "the Chrome profile, when several are open").conflicts(["kernel", "cdp"]))
    .addOption(new Option("--kernel <browser>", "a Kernel browser, by id or name").conflicts("cdp"))
    .option("--cdp <url>", "any Chrome that speaks CDP, at a ws://, wss:// or http:// address")
    .option("--allow-dir <dir>", "a folder where tool code may read and write (repeatable)", addFolder);
}

export function timeoutOption(defaultSec: number): Option {
  return new Option("--timeout <sec>", `from 1 to ${TIMING.maxSec} seconds`).default(defaultSec).argParser((text) => {
    const seconds = Number(text);
    if (seconds >= 1 && seconds <= TIMING.maxSec) return seconds;
    throw new InvalidArgumentError(`Give a number from 1 to ${TIMING.maxSec}.`);
  });
}

/** Nothing is connected until the first call, so this succeeds with Chrome closed. */
export async function openBrowser(
  options: BrowserOptions,
  client: ClientIdentity,
  home = currentHome(),
): Promise<Browser> {
  if (options.kernel !== undefined) {
    const { KernelBrowser } = await import("../backends/kernel/kernel-browser.ts");
    const { KERNEL_API_KEY: key, KERNEL_BASE_URL: baseUrl } = process.env;
    return new KernelBrowser({ browser: options.kernel, key, baseUrl }, home);
  }
  const [{ EngineClient }, { createMachine }, { profileConnector, watchProfiles }] = await Promise.all([
    import("../backends/extension/engine-client.ts"),
    import("../machine/machine.ts"),
    import("../backends/extension/profiles.ts"),
  ]);
  const machine = createMachine({ home, allowedFolders: options.allowDir ?? [], roots: client.roots });
  const settings = { name: client.name, allTabs: client.allTabs, machine, warn: log };
  if (options.cdp !== undefined) {
    const { CdpBrowser } = await import("../backends/cdp/cdp-browser.ts");
    return new CdpBrowser(options.cdp, home, settings);
  }
  return new EngineClient(profileConnector(home, options.profile), {
    ...settings,
    watch: (onChange) => watchProfiles(home, onChange),
  });
}

/** Runs one command's work. Ctrl-C cancels the call under way; a second one ends the process. */
export async function withBrowser(
  options: BrowserOptions,
  client: ClientIdentity,
  work: (browser: Browser, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const browser = await openBrowser(options, client);
  const interrupted = new AbortController();
  const interrupt = () => interrupted.abort();
  process.once("SIGINT", interrupt);
  try {
    await work(browser, interrupted.signal);
  } finally {
    process.off("SIGINT", interrupt);
    await browser.close();
  }
}
