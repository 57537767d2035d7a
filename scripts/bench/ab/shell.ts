import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

export interface ShellOptions {
  timeoutSec: number;
  /** Aborts when the user interrupts the benchmark. */
  signal: AbortSignal;
  cwd?: string;
  env?: Record<string, string>;
  input?: string;
}

export interface ShellResult {
  /** `null` if it exited with 0 in time. */
  problem: string | null;
  stdout: string;
  ms: number;
}

/** Runs a command line, then ends whatever it started: an agent's MCP server must not outlive its run. */
export async function runShell(
  line: string,
  { timeoutSec, signal, cwd, env, input }: ShellOptions,
): Promise<ShellResult> {
  signal.throwIfAborted();
  const started = performance.now();
  const child = spawn(line, { shell: true, detached: true, cwd, env: { ...process.env, ...env } });
  const endGroup = () => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
    } catch {
      // Nothing of it is left.
    }
  };
  const output = Promise.all([text(child.stdout), text(child.stderr)]);
  child.stdin.on("error", () => child.stdin.destroy()).end(input);
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    endGroup();
  }, timeoutSec * 1000);
  signal.addEventListener("abort", endGroup);

  const [code] = (await once(child, "exit")) as [number | null];
  const ms = performance.now() - started;
  clearTimeout(timer);
  signal.removeEventListener("abort", endGroup);
  endGroup();
  signal.throwIfAborted();
  const [stdout, stderr] = await output;
  const failure = `exit status ${code}: ${stderr.trim().slice(-500)}`;
  return { problem: timedOut ? `no end within ${timeoutSec} s` : code === 0 ? null : failure, stdout, ms };
}
