import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import type { TestBrowser } from "../../tests/support/browser.ts";
import { descendantsOf } from "../../tests/support/processes.ts";

export const HAS_PROC = process.platform === "linux";

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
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

/** The processor time of each live thread so far, in milliseconds. */
function threadTimes(pids: number[]): Map<string, number> {
  const times = new Map<string, number>();
  for (const pid of pids) {
    try {
      for (const thread of readdirSync(`/proc/${pid}/task`)) {
        times.set(thread, Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8")) / 1e6);
      }
    } catch (error) {
      // A thread or process that ends while it is read uses no more time.
      if (!/ENOENT|ESRCH/.test(String(error))) throw error;
    }
  }
  return times;
}

/** Each call of the result gives the processor milliseconds that the processes used since the call before. */
export function cpuMeter(pids: number[]): () => number {
  const seen = threadTimes(pids);
  return () => {
    let used = 0;
    for (const [thread, ms] of threadTimes(pids)) {
      used += ms - (seen.get(thread) ?? 0);
      seen.set(thread, ms);
    }
    return used;
  };
}

/** The processes of the service worker, the offscreen document and the sandbox. */
export function extensionPids(browser: TestBrowser): number[] {
  const found = descendantsOf(browser.chromium.pid).filter(({ command }) => command.includes("--extension-process"));
  if (found.length === 0) throw new Error("The extension has no process.");
  return found.map(({ pid }) => pid);
}

export function hostPid(browser: TestBrowser): number {
  const pid = browser.nativeHostPid();
  if (pid === undefined) throw new Error("The native host is not running.");
  return pid;
}
