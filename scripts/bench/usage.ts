import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import type { TestBrowser } from "../../tests/support/browser.ts";
import { descendantsOf } from "../../tests/support/processes.ts";
import { sum } from "./samples.ts";

const HAS_PROC = process.platform === "linux";

const megabytes = (kibibytes: number) => (kibibytes * 1024) / 1e6;

/** Resident memory, which counts the program's own shared code in full. */
export function residentMb(pid: number): number {
  return megabytes(Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" })));
}

/** Private memory, the "memory footprint" of Chrome's task manager. Without /proc, resident memory. */
export function footprintMb(pids: number[]): number {
  if (!HAS_PROC) return sum(pids.map(residentMb));
  const statuses = pids.map((pid) => readFileSync(`/proc/${pid}/status`, "utf8")).join("");
  return megabytes(sum([...statuses.matchAll(/^(?:RssAnon|VmSwap):\s+(\d+)/gm)].map(([, size]) => Number(size))));
}

/** One file of /proc for each thread. A thread or process that ends while it is read is left out. */
function threadFiles(pid: number, name: string): [thread: string, text: string][] {
  const unlessGone = <T>(read: () => T[]) => {
    try {
      return read();
    } catch (error) {
      if (/ENOENT|ESRCH/.test(String(error))) return [];
      throw error;
    }
  };
  return unlessGone(() => readdirSync(`/proc/${pid}/task`)).flatMap((thread) =>
    unlessGone<[string, string]>(() => [[thread, readFileSync(`/proc/${pid}/task/${thread}/${name}`, "utf8")]]),
  );
}

/** Nothing on its command line marks the sandbox's process, but no fixture page starts a worker. */
function runsWorker(pid: number): boolean {
  return HAS_PROC && threadFiles(pid, "comm").some(([, name]) => name.startsWith("DedicatedWorker"));
}

/** The process of the service worker and the offscreen document, and on Linux that of a sandbox in use. */
export function extensionPids(browser: TestBrowser): number[] {
  const found = descendantsOf(browser.chromium.pid).filter(
    ({ pid, command }) => command.includes("--extension-process") || runsWorker(pid),
  );
  if (found.length === 0) throw new Error("The extension has no process.");
  return found.map(({ pid }) => pid);
}

export function hostPid(browser: TestBrowser): number {
  const pid = browser.nativeHostPid();
  if (pid === undefined) throw new Error("The native host is not running.");
  return pid;
}
