import { CodedError, messageOf } from "../../../shared/base/errors.ts";
import { LIMITS } from "../../../shared/base/limits.ts";
import { namespaceSchema } from "../../../shared/protocol/tool-files.ts";
import { decodeText } from "../../system/files.ts";
import { sha256Of } from "../../system/hash.ts";
import type { Home } from "../../system/home.ts";
import { type DescribedFile, readMetadata } from "./store.ts";

export type RawFile = Pick<DescribedFile, "namespace" | "file" | "bytes">;
export type BrokenFile = Pick<DescribedFile, "namespace" | "file"> & { error: CodedError };

export function isBroken(file: DescribedFile | BrokenFile): file is BrokenFile {
  return "error" in file;
}

export function fileTooLarge(file: string): CodedError {
  return new CodedError("too_large", `${file} is larger than the 8 MB that a whole namespace may have. Shorten it.`);
}

function sourceOf({ namespace, file, bytes }: RawFile): string {
  const [badName] = namespaceSchema.safeParse(namespace).error?.issues ?? [];
  if (badName) throw new Error(`${file}: "${namespace}" cannot be a namespace: ${badName.message}.`);
  if (bytes.length > LIMITS.namespaceSourceBytes) throw fileTooLarge(file);
  return decodeText(bytes, file);
}

/** One result a file, in order. QuickJS is loaded only if there is a file that `home` has no metadata for. */
export async function describeFiles(
  files: RawFile[],
  { home, onProgress }: { home?: Home; onProgress?: (done: number, total: number) => void } = {},
): Promise<(DescribedFile | BrokenFile)[]> {
  const unknown: { index: number; described: DescribedFile; source: string }[] = [];
  const results = files.map(({ namespace, file, bytes }, index): DescribedFile | BrokenFile => {
    try {
      const source = sourceOf({ namespace, file, bytes });
      const sha256 = sha256Of(bytes);
      const known = home && readMetadata(home, namespace, sha256);
      const described = { namespace, file, bytes, sha256, tools: known ?? [] };
      if (!known) unknown.push({ index, described, source });
      return described;
    } catch (error) {
      const coded = error instanceof CodedError ? error : new CodedError("invalid_tool", messageOf(error));
      return { namespace, file, error: coded };
    }
  });
  if (unknown.length === 0) return results;

  const { describeToolFiles } = await import("../../quickjs/describe.ts");
  const outcomes = await describeToolFiles(
    unknown.map(({ described: { namespace, file }, source }) => ({ namespace, file, source })),
    (done) => onProgress?.(done, unknown.length),
  );
  for (const [position, { index, described }] of unknown.entries()) {
    results[index] = { ...described, ...outcomes[position] };
  }
  return results;
}

export async function describeFile(file: RawFile, home?: Home): Promise<DescribedFile> {
  const [result] = await describeFiles([file], { home });
  if (!result || isBroken(result)) throw result?.error;
  return result;
}
