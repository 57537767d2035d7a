import { execFileSync } from "node:child_process";
import { availableParallelism, cpus, totalmem, type } from "node:os";
import { chromePath } from "../../tests/support/chromium.ts";

export function hardware(): string {
  const chrome = execFileSync(chromePath(), ["--version"], { encoding: "utf8", stdio: "pipe" });
  const memory = Math.round(totalmem() / 2 ** 30);
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory} GiB, ${type()} ${process.arch}`;
  return `${machine}; Node ${process.versions.node}; ${/^.*?\d[\d.]+/.exec(chrome)?.[0]}, headless`;
}
