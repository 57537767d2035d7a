import { inCell } from "./cells.ts";
import type { Mcp } from "./mcp.ts";

/**
 * Opens every fold, as an agent would, from what the looks say alone. Gives each line that has a ref, and the length
 * of the longest look.
 */
export function openAllFolds(mcp: Mcp, options: { maxChars?: number; find?: string } = {}) {
  const crawl = async (options) => {
    const lines = {};
    const folds = new Set([undefined]);
    let longest = 0;
    for (const within of folds) {
      const text = await look({ ...options, within });
      longest = Math.max(longest, text.length);
      for (const line of text.split("\n")) {
        const [, ref, rest] = /^ *(@e\d+) (.*)/.exec(line) ?? [];
        if (ref) lines[ref] = rest;
        const fold = /^ *….*look\(\{within: '(@e\d+)'\}\)$/.exec(line)?.[1] ?? (rest?.includes("folded)") && ref);
        if (fold) folds.add(fold);
      }
    }
    return { lines, longest, looks: folds.size };
  };
  return inCell(mcp, crawl, options) as Promise<{ lines: Record<string, string>; longest: number; looks: number }>;
}
