import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { posix, win32 } from "node:path";

export type Platform = "linux" | "darwin" | "win32";

/** What set-up's decisions depend on, so that any platform's can be made, and tested, on any other. */
export interface System {
  platform: Platform;
  userHome: string;
  env: Record<string, string | undefined>;
  /** The path with its links resolved, or `null` if nothing is there. */
  realPath: (path: string) => string | null;
}

export function thisSystem(): System {
  const { platform, env } = process;
  return {
    // The BSDs keep Chromium's files where Linux does.
    platform: platform === "darwin" || platform === "win32" ? platform : "linux",
    userHome: homedir(),
    env,
    realPath: (path) => (existsSync(path) ? realpathSync(path) : null),
  };
}

export function pathsOf(platform: Platform): Record<"join" | "resolve", (...parts: string[]) => string> {
  return platform === "win32" ? win32 : posix;
}
