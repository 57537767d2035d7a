import { isRecord } from "../../shared/base/text.ts";

/** Whether this user has such a process. Another user's has only been given the id of one that ended. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Whether there is surely no such process, of any user. */
export function hasExited(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return isRecord(error) && error.code === "ESRCH";
  }
}

/** One argument of a command that we print for the user to run. */
export function shellWord(text: string): string {
  if (process.platform === "win32") return /[\s&|<>^()]/.test(text) ? `"${text}"` : text;
  return /^[\w@%+=:,./][\w@%+=:,./#-]*$|^--\w+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
