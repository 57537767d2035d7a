import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { messageOf } from "../../../shared/base/errors.ts";
import { decodeText } from "../../system/files.ts";
import { UsageError } from "../output.ts";

/** The text of a file named on the command line, or of stdin for `-`. */
export async function readArgument(path: string): Promise<string> {
  try {
    return decodeText(await (path === "-" ? buffer(process.stdin) : readFile(path)));
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}`);
  }
}
