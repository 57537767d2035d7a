import type * as z from "zod";
import { CodedError, hasCode, messageOf } from "../../shared/base/errors.ts";
import { isRecord } from "../../shared/base/text.ts";
import { isMissing, readTextFile, writePrivateFile } from "./files.ts";

/** Reads one of our versioned files; `null` if it is not there. Whatever throws here must not be overwritten. */
export async function readStoredJson<Schema extends z.ZodType>(
  path: string,
  version: number,
  schema: Schema,
  wayBack = "Repair it, or move it away to start without it.",
): Promise<z.output<Schema> | null> {
  const damaged = (why: string) =>
    new CodedError("invalid_input", `${path} is damaged (${why}) and was left as it is. ${wayBack}`);
  let value: unknown;
  try {
    value = JSON.parse(await readTextFile(path));
  } catch (error) {
    if (isMissing(error)) return null;
    throw damaged(error instanceof SyntaxError ? "it is not JSON" : messageOf(error));
  }
  if (isRecord(value) && typeof value.version === "number" && value.version > version) {
    throw new CodedError(
      "unsupported",
      `${path} has version ${value.version}, and this xwebmcp reads version ${version}. Update xwebmcp.`,
    );
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw damaged(`${issue?.path.join(".") || "its content"}: ${issue?.message}`);
}

/** For a file that can be made again: a damaged one counts as missing. One of a later version is still refused. */
export function readStoredNote<Schema extends z.ZodType>(
  path: string,
  version: number,
  schema: Schema,
): Promise<z.output<Schema> | null> {
  return readStoredJson(path, version, schema).catch((error: unknown) => {
    if (hasCode(error, "unsupported")) throw error;
    return null;
  });
}

export function writeStoredJson<Value extends { version: number }>(path: string, value: Value): Promise<void> {
  return writePrivateFile(path, `${JSON.stringify(value, null, 2)}\n`);
}
