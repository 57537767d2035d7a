import { statSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Browser } from "../../shared/protocol/browser.ts";
import { TIMING } from "../../shared/base/limits.ts";
import { type BrowserOptions, type Caller, openBrowser } from "../connect/open.ts";
import { currentHome } from "../system/home.ts";
import { log } from "./output.ts";

export type { BrowserOptions };

function addFolder(path: string, folders: string[] = []): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new InvalidArgumentError("No such folder.");
  return [...folders, resolve(path)];
}

const secondsFrom = (least: number) => (text: string) => {
  const seconds = Number(text);
  if (seconds >= least && seconds <= TIMING.maxSec) return seconds;
  throw new InvalidArgumentError(`Give a number from ${least} to ${TIMING.maxSec}.`);
};

export function addBrowserOptions(command: Command): Command {
  return command
    .addOption(new Option("--profile <name>", "the Chrome profile, when several are open").conflicts(["kernel", "cdp"]))
    .addOption(new Option("--kernel <browser>", "a Kernel browser, by id or name").conflicts("cdp"))
    .option("--cdp <url>", "any Chrome that speaks CDP, at a ws://, wss:// or http:// address")
    .option("--allow-dir <dir>", "a folder where tool code may read and write (repeatable)", addFolder)
    .addOption(
      new Option(
        "--site-wait <sec>",
        "how long a call waits for you to grant a site; 45 by default, 0 to refuse at once",
      )
        .env("XWEBMCP_SITE_WAIT")
        .argParser((text) => (text === "" ? undefined : secondsFrom(0)(text))),
    );
}

export function timeoutOption(defaultSec: number): Option {
  return new Option("--timeout <sec>", `from 1 to ${TIMING.maxSec} seconds`)
    .default(defaultSec)
    .argParser(secondsFrom(1));
}

/** Runs one command's work. Ctrl-C cancels the call under way; a second one ends the process. */
export async function withBrowser(
  options: BrowserOptions,
  caller: Omit<Caller, "warn">,
  work: (browser: Browser, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const browser = await openBrowser(options, { ...caller, warn: log }, currentHome());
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
