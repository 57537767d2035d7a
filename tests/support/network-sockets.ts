import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";

function targetOf(link: string) {
  try {
    return readlinkSync(link);
  } catch {
    return "closed since it was listed";
  }
}

/** One entry for each TCP or UDP socket that the process has open. */
export function networkSockets(pid: number): string[] {
  if (process.platform !== "linux") {
    return spawnSync("lsof", ["-a", "-nP", "-i", "-p", `${pid}`], { encoding: "utf8" })
      .stdout.split("\n")
      .filter(Boolean);
  }
  const tables = ["tcp", "tcp6", "udp", "udp6"]
    .map((name) => `/proc/${pid}/net/${name}`)
    .filter((file) => existsSync(file));
  const rows = tables.flatMap((file) => readFileSync(file, "utf8").split("\n"));
  const sockets = new Set(rows.map((row) => `socket:[${row.trim().split(/ +/)[9]}]`));
  return readdirSync(`/proc/${pid}/fd`)
    .map((fd) => targetOf(`/proc/${pid}/fd/${fd}`))
    .filter((target) => sockets.has(target));
}
