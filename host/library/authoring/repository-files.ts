import { existsSync, realpathSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { decodeText, nullIfMissing, replaceFile } from "../../system/files.ts";
import { insidePath } from "../sources/spec.ts";
import { type Tree, UNREAD_TEXT } from "../sources/tree.ts";

/** `null` if the file is not there. */
export async function readRepositoryText(tree: Tree, file: string): Promise<string | null> {
  const [bytes = "missing"] = await tree.read([file]);
  if (bytes === "missing") return null;
  if (typeof bytes === "string") throw new Error(`${file} ${UNREAD_TEXT[bytes]}.`);
  return decodeText(bytes, file);
}

/** Writes UTF-8 in one step, with the line ends that the file had, and never through a link to somewhere else. */
export async function writeRepositoryText(root: string, file: string, text: string): Promise<void> {
  const path = join(root, file);
  let existing = path;
  while (!existsSync(existing)) existing = dirname(existing);
  if (existsSync(root) && insidePath(relative(realpathSync(root), realpathSync(existing))) === null) {
    throw new Error(`${file} ${UNREAD_TEXT.outside}.`);
  }
  const before = await readFile(path).catch(nullIfMissing);
  await mkdir(dirname(path), { recursive: true });
  await replaceFile(path, before?.includes("\r") ? text.replaceAll("\n", "\r\n") : text);
}
