import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { chmod, mkdir, readFile, realpath, rename, rm, rmdir, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import type * as z from "zod";
import { CodedError, ignore } from "../../shared/base/errors.ts";
import { isRecord } from "../../shared/base/text.ts";
import { FILE_MODE, FOLDER_MODE } from "./home.ts";

/** UTF-8, or UTF-16 with its mark, as text with LF line ends. Anything else could only be guessed, so it is refused. */
export function decodeText(bytes: Uint8Array, name = "The input"): string {
  try {
    const text = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
    if (!text.slice(0, 2).includes("\0")) return text.replace(/^\uFEFF+/, "").replace(/\r+\n|\r/g, "\n");
  } catch {
    // Told below.
  }
  throw new Error(`${name} is not UTF-8 text, nor UTF-16 with a byte-order mark. Save it as UTF-8.`);
}

export async function readTextFile(path: string): Promise<string> {
  return decodeText(await readFile(path), path);
}

/** `null` for a file that is missing, cannot be read, or does not fit `schema`. */
export function readJsonIfValid<Schema extends z.ZodType>(
  path: string,
  schema: Schema,
): Promise<z.output<Schema> | null> {
  return readFile(path, "utf8")
    .then((text) => schema.parse(JSON.parse(text)))
    .catch(() => null);
}

/** For `.catch()`: a lack of room is told in plain words. Only for work that leaves nothing half done. */
export function explainNoRoom(path: string): (error: unknown) => never {
  return (error) => {
    if (!isRecord(error) || !["ENOSPC", "EDQUOT", "EFBIG"].includes(String(error.code))) throw error;
    throw new CodedError(
      "too_large",
      `The disk is full: there is no space to write ${path} (${String(error.code)}). Nothing was changed. Free some space and try again.`,
    );
  };
}

export interface StagedFile {
  commit(): Promise<void>;
  discard(): Promise<void>;
}

/** Writes all of `data` beside `path`. Committing then needs no room, and replaces a link instead of following it. */
export async function stageFile(path: string, data: string | Uint8Array, mode?: number): Promise<StagedFile> {
  const temporary = join(dirname(path), `.xwebmcp-${randomBytes(6).toString("hex")}.tmp`);
  const discard = () => rm(temporary, { force: true });
  const fail = async (error: unknown) => {
    await discard().catch(ignore);
    return explainNoRoom(path)(error);
  };
  await writeFile(temporary, data, { mode, flag: "wx", flush: true }).catch(fail);
  if (mode !== undefined) await chmod(temporary, mode).catch(ignore);
  return { commit: () => rename(temporary, path).catch(fail), discard };
}

/** Replaces the file whole or not at all. A link is followed, and without `mode` the file keeps its own. */
export async function replaceFile(path: string, data: string | Uint8Array, mode?: number): Promise<void> {
  const real = (await realpath(path).catch(nullIfMissing)) ?? path;
  const staged = await stageFile(real, data, mode ?? (await stat(real).catch(nullIfMissing))?.mode);
  await staged.commit();
}

/** Replaces the file in one step, for its owner's eyes only. */
export async function writePrivateFile(path: string, data: string | Uint8Array): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: FOLDER_MODE });
  await replaceFile(path, data, FILE_MODE);
}

/** Deletes a file, and the folders below `top` that this leaves empty. */
export async function removeWithEmptyFolders(path: string, top: string): Promise<void> {
  await rm(path, { force: true });
  for (let folder = dirname(path); folder.length > top.length; folder = dirname(folder)) {
    await rmdir(folder).catch(ignore);
  }
}

export function isMissing(error: unknown): boolean {
  return isRecord(error) && (error.code === "ENOENT" || error.code === "ENOTDIR");
}

/** For `.catch()`: a file that is not there becomes `null`. */
export function nullIfMissing(error: unknown): null {
  if (isMissing(error)) return null;
  throw error;
}

/** A value that changes whenever the file does; `null` if there is none. */
export function fileStamp(path: string): string | null {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path);
    return `${ino}:${size}:${mtimeMs}:${ctimeMs}`;
  } catch {
    return null;
  }
}
