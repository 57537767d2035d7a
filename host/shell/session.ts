import { join } from "node:path";
import * as z from "zod";
import { contentId } from "../../shared/base/ids.ts";
import { type BrowserResults, browserRequests } from "../../shared/protocol/browser.ts";
import type { ApiOf } from "../../shared/protocol/validate.ts";
import type { BrowserOptions } from "../connect/open.ts";
import type { Home } from "../system/home.ts";

// A shell session is a process that keeps one browser connection, and so its REPL and tab, between commands.

export const IDLE_MINUTES = 30;

export const sessionRequests = {
  ...browserRequests,
  /** A command's first request. `settings` are those that it was given, as `settingsOf` has them. */
  join: z.object({ settings: z.record(z.string(), z.string()), allowDir: z.array(z.string()), cwd: z.string() }),
  end: z.object({}),
};

export interface SessionResults extends BrowserResults {
  /** What the connection has had to say since the last command. */
  join: { warnings: string[] };
  end: null;
}

export type SessionApi = ApiOf<typeof sessionRequests, SessionResults>;

/** What a new session's process is told. Not as arguments, where others could read a token in `--cdp`. */
export interface SessionPlan {
  name: string;
  options: BrowserOptions;
}

export const addressSchema = z.object({ file: z.string(), socket: z.string(), token: z.string(), answer: z.string() });

export const SESSION_FILE = /^[0-9a-f]{16}\.session$/;

/** Holds its address. It outlasts a session that lapses, so that the next command can say what was lost. */
export const sessionFile = (home: Home, name: string) => join(home.run, `${contentId(name)}.session`);

/** By flag, what a session cannot change once it runs. */
export function settingsOf({ profile, kernel, cdp, siteWait }: BrowserOptions): Record<string, string> {
  const flags = { "--profile": profile, "--kernel": kernel, "--cdp": cdp, "--site-wait": siteWait?.toString() };
  return Object.fromEntries(Object.entries(flags).filter((flag): flag is [string, string] => flag[1] !== undefined));
}
