import { execFile } from "node:child_process";
import { promisify } from "node:util";

const THREAD_STATES = process.platform === "linux" ? ["-L", "-o", "state="] : ["-o", "state="];

/** Whether no thread of the process runs or waits for a processor. It looks twice, as threads hand work to each other. */
export async function isIdle(pid: number): Promise<boolean> {
  const busy = async () => /[RD]/.test((await promisify(execFile)("ps", [...THREAD_STATES, "-p", `${pid}`])).stdout);
  return !(await busy()) && !(await busy());
}
