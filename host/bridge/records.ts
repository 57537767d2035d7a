import { randomBytes } from "node:crypto";
import { chmodSync, mkdirSync, mkdtempSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { CodedError } from "../../shared/base/errors.ts";
import { isRecord, tryParseJson } from "../../shared/base/text.ts";
import { FILE_MODE, FOLDER_MODE, type Home } from "../system/home.ts";
import { isRunning } from "../system/processes.ts";

const RECORD_VERSION = 1;
const TEMP_PREFIX = "xwebmcp-run-";

/** macOS has the shortest limit, 104 with the closing zero. A longer path is cut without an error. */
const MAX_SOCKET_PATH_BYTES = 103;

const recordSchema = z.object({
  version: z.literal(RECORD_VERSION),
  pid: z.int().positive(),
  /** Of the process that started the host. Only on Windows is that not the browser itself. */
  browserPid: z.int().optional(),
  socket: z.string(),
  /** A client sends `token` and the host returns `answer`, so each knows that the other could read this file. */
  token: z.string(),
  answer: z.string(),
  profile: z.object({ id: z.string(), name: z.string() }),
  protocol: z.int(),
  extensionVersion: z.string(),
  hostVersion: z.string(),
});

/** How to reach one running host. Each host names its own file, so one that leaves never removes its successor's. */
export type HostRecord = z.infer<typeof recordSchema> & { file: string };
export type Address = Pick<HostRecord, "file" | "socket" | "token" | "answer">;

function fits(path: string): boolean {
  return Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES;
}

export function makeRunFolder(home: Home): void {
  mkdirSync(home.run, { recursive: true, mode: FOLDER_MODE });
  chmodSync(home.run, FOLDER_MODE);
}

export function socketPath(home: Home, name: string, platform = process.platform): string {
  if (platform === "win32") return `\\\\.\\pipe\\xwebmcp-${name}`;
  const file = `${name}.sock`;
  if (fits(join(home.run, file))) return join(home.run, file);
  const temp = fits(join(tmpdir(), `${TEMP_PREFIX}XXXXXX`, file)) ? tmpdir() : "/tmp";
  return join(mkdtempSync(join(temp, TEMP_PREFIX)), file);
}

export function newAddress(home: Home): Address {
  makeRunFolder(home);
  const name = randomBytes(6).toString("hex");
  const secret = () => randomBytes(24).toString("hex");
  return { file: join(home.run, `${name}.json`), socket: socketPath(home, name), token: secret(), answer: secret() };
}

export function writeRecord({ file, ...record }: Omit<HostRecord, "version">): void {
  writeFileSync(`${file}.new`, JSON.stringify({ version: RECORD_VERSION, ...record }), { mode: FILE_MODE });
  renameSync(`${file}.new`, file);
}

/** Synchronous, because a host calls it while it exits. */
export function removeRecord({ file, socket }: Address): void {
  try {
    rmSync(file, { force: true });
    if (basename(socket) !== `${basename(file, ".json")}.sock`) return;
    rmSync(socket, { force: true });
    if (basename(dirname(socket)).startsWith(TEMP_PREFIX)) rmdirSync(dirname(socket));
  } catch {
    // What stays is harmless: nothing answers at a stale record.
  }
}

async function readRecord(file: string): Promise<HostRecord[]> {
  const stored = await readFile(file, "utf8").then(tryParseJson, () => undefined);
  if (!isRecord(stored)) return [];
  const { version, pid } = stored;
  if (typeof version === "number" && version > RECORD_VERSION && typeof pid === "number" && isRunning(pid)) {
    throw new CodedError(
      "unsupported",
      `Chrome runs a newer xwebmcp: ${file} has version ${version}, and this one reads ${RECORD_VERSION}. Update xwebmcp.`,
    );
  }
  const { data } = recordSchema.safeParse(stored);
  return data ? [{ ...data, file }] : [];
}

/** Some may be stale: a host that is killed cannot remove its own. */
export async function readRecords(home: Home): Promise<HostRecord[]> {
  const names = await readdir(home.run).catch(() => []);
  const files = names.filter((name) => name.endsWith(".json")).map((name) => join(home.run, name));
  return (await Promise.all(files.map(readRecord))).flat();
}
