import { type ChildProcess, execFileSync } from "node:child_process";
import { once } from "node:events";

export interface ProcessEntry {
  pid: number;
  parent: number;
  command: string;
}

/** Live processes. One that has ended and only waits to be reaped is left out. */
export function processes(): ProcessEntry[] {
  const table = execFileSync("ps", ["-axww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8", maxBuffer: 2 ** 26 });
  return [...table.matchAll(/^ *(\d+) +(\d+) +([^Z\s]\S*) +(.*)$/gm)].map(([, pid, parent, , command = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
}

export function descendantsOf(pid: number, all = processes()): ProcessEntry[] {
  return all.filter((each) => each.parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

export function isAlive(pid: number): boolean {
  return processes().some((each) => each.pid === pid);
}

const running = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

/** Ends the child with this process, should a test never reach its clean-up. */
export function tracked<T extends ChildProcess>(child: T): T {
  running.add(child);
  child.once("exit", () => running.delete(child));
  return child;
}

/** Asks the child to end, and kills it if it has not within ten seconds. */
export async function stop(child: ChildProcess, ask: () => unknown = () => child.kill()): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  const exited = once(child, "exit");
  const timer = setTimeout(() => child.kill("SIGKILL"), 10_000);
  ask();
  await exited;
  clearTimeout(timer);
}
