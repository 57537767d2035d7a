import { CodedError } from "../../../shared/base/errors.ts";
import { LIMITS } from "../../../shared/base/limits.ts";
import type { ToolEntry } from "../../../shared/protocol/tool-files.ts";
import { siteOfPattern } from "../../../shared/tools/domains.ts";
import { parsePattern } from "../../../shared/tools/patterns.ts";
import { allTools, groupByFile, type Lock, type LockedTool } from "./lock.ts";
import type { DescribedFile } from "./store.ts";

export function entryFields({ id, kind, match, tool }: ToolEntry) {
  return { name: tool.name, kind, url_patterns: match.url_patterns, id };
}

export function lockEntries({ namespace, file, sha256, bytes, tools }: DescribedFile): LockedTool[] {
  return tools.map((definition) => ({ namespace, ...entryFields(definition), file, sha256, bytes: bytes.length }));
}

/** The sites that a tool with these patterns is held to. */
export function sitesOf(patterns: string[] = []): string[] {
  const siteOf = (pattern: string) => {
    try {
      return siteOfPattern(parsePattern(pattern));
    } catch {
      // Only the Go program's entry for a file that is not loaded holds an unchecked pattern.
      return [];
    }
  };
  return [...new Set(patterns.flatMap(siteOf))];
}

/** Throws `too_large` if the files of one namespace hold more source than a browser takes. */
export function checkNamespaceSizes(files: { namespace: string; bytes?: number }[]): void {
  const sizes = new Map<string, number>();
  for (const { namespace, bytes = 0 } of files) {
    const size = (sizes.get(namespace) ?? 0) + bytes;
    sizes.set(namespace, size);
    if (size > LIMITS.namespaceSourceBytes) {
      throw new CodedError(
        "too_large",
        `The namespace ${namespace} would hold more than 8 MB of source. Remove some of its tools, or use another.`,
      );
    }
  }
}

export function checkLockSizes(lock: Lock): void {
  checkNamespaceSizes(groupByFile(allTools(lock)).map(([first]) => first));
}
