import { statSync } from "node:fs";
import { mkdir, readFile, rm, rmdir } from "node:fs/promises";
import { dirname } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import writeFileAtomic from "write-file-atomic";
import type * as z from "zod";
import { ignore } from "../../shared/base/errors.ts";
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

/** Replaces the file in one step, for its owner's eyes only. */
export async function writePrivateFile(path: string, data: string | Uint8Array): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: FOLDER_MODE });
  await writeFileAtomic(path, typeof data === "string" ? data : Buffer.from(data), { mode: FILE_MODE });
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
