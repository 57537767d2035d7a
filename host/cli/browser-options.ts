import { statSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Browser } from "../../shared/protocol/browser.ts";
import type { CallOptions } from "../../shared/protocol/rpc.ts";
import { TIMING } from "../../shared/base/limits.ts";
import { type BrowserOptions, type Caller, openBrowser } from "../connect/open.ts";
import { joinSession } from "../shell/join.ts";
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

export interface SessionOptions extends BrowserOptions {
  session: string;
}

function sessionName(name: string): string {
  if (name.trim() !== "" && name.length <= 100) return name;
  throw new InvalidArgumentError("Give a name of 1 to 100 characters.");
}

export function addSessionOptions(command: Command): Command {
  const help = "a separate REPL and tab; parallel workers each need their own";
  return addBrowserOptions(command.option("--session <name>", help, sessionName, "default"));
}

type Work = (browser: Browser, options: CallOptions & { signal: AbortSignal }) => Promise<void>;

/** An agent that runs the command has no terminal, and must still learn that only the user can end the wait. */
function onProgress(message: string): void {
  if (process.stderr.isTTY || message.startsWith("Waiting for the user")) log(message);
}

/** Ctrl-C cancels the call under way; a second one ends the process. */
async function using(browser: Browser, work: Work): Promise<void> {
  const interrupted = new AbortController();
  const interrupt = () => interrupted.abort();
  process.once("SIGINT", interrupt);
  try {
    await work(browser, { signal: interrupted.signal, onProgress });
  } finally {
    process.off("SIGINT", interrupt);
    await browser.close();
  }
}

/** Runs one command's work on a connection of its own. */
export async function withBrowser(options: BrowserOptions, caller: Omit<Caller, "warn">, work: Work): Promise<void> {
  await using(await openBrowser(options, { ...caller, warn: log }, currentHome()), work);
}

/** Runs one command's work on the connection of a shell session, whose REPL is the one without a `session_id`. */
export async function withSession(options: SessionOptions, { start }: { start: boolean }, work: Work): Promise<void> {
  await using(await joinSession(currentHome(), { name: options.session, options }, { start, warn: log }), work);
}
