import { isUtf8 } from "node:buffer";
import { statSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type * as z from "zod";
import { isRecord } from "../../shared/base/text.ts";
import { FILE_MODE, FOLDER_MODE } from "./home.ts";

/** Without a byte-order mark, UTF-16 shows by the zero byte of its first character: code and JSON start in ASCII. */
function utf16Order([first, second]: Uint8Array): "le" | "be" | null {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return "be";
  return null;
}

function decodeUnicode(buffer: Buffer): string | null {
  const order = utf16Order(buffer);
  if (order === null) return isUtf8(buffer) ? buffer.toString("utf8") : null;
  if (buffer.length % 2 !== 0) return null;
  const text = (order === "be" ? Buffer.from(buffer).swap16() : buffer).toString("utf16le");
  return text.includes("\0") ? null : text;
}

/** UTF-8 or UTF-16, as text with LF line ends. Any other encoding could only be guessed, so it is refused. */
export function decodeText(bytes: Uint8Array, name = "The input"): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const text = decodeUnicode(buffer);
  if (text !== null) return text.replace(/^\uFEFF+/, "").replace(/\r+\n|\r/g, "\n");
  const lines = utf16Order(buffer) ? [] : buffer.toString("latin1").split("\n");
  const line = lines.findIndex((each) => !isUtf8(Buffer.from(each, "latin1"))) + 1;
  throw new Error(`${name} is not UTF-8 or UTF-16 text${line ? ` (see line ${line})` : ""}. Save it as UTF-8.`);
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
