import type { Report } from "./problem.ts";

const START = /^(\s*)\/\/\s*@xwebmcp-inline\b\s*(.*?)\s*$/;
const END = /^\s*\/\/\s*@xwebmcp-end\s*$/;
const LIBRARY_PATH = /^lib\/\w[\w.-]*\.js$/;

const withoutIndentation = (text: string) => text.replace(/^[ \t]+|[ \t]+$/gm, "").trim();

/**
 * Compares each inlined block with its file under `lib/`. Returns the source with every stale block rewritten, and
 * calls `onStale` for each.
 */
export async function refreshInlined(
  source: string,
  readText: (file: string) => Promise<string | null>,
  { report, onStale }: { report: Report; onStale: (library: string, line: number) => void },
): Promise<string> {
  if (!source.includes("@xwebmcp-")) return source;
  const lines = source.split("\n");
  const output: string[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    output.push(line);
    if (END.test(line)) report("@xwebmcp-end has no @xwebmcp-inline before it.", "error", index + 1);
    const [, indentation, library] = START.exec(line) ?? [];
    if (library === undefined) continue;

    const end = lines.findIndex((each, at) => at > index && (END.test(each) || START.test(each)));
    if (!END.test(lines[end] ?? "")) {
      report("@xwebmcp-inline has no // @xwebmcp-end after it.", "error", index + 1);
      continue;
    }
    let block = lines.slice(index + 1, end);
    const wanted = LIBRARY_PATH.test(library) ? await readText(library) : null;
    if (wanted === null) report(`@xwebmcp-inline must name a lib/<name>.js that exists.`, "error", index + 1);
    else if (wanted.split("\n").some((each) => START.test(each) || END.test(each))) {
      report(`${library} holds inline markers itself, and they do not nest.`, "error", index + 1);
    } else if (withoutIndentation(wanted) !== withoutIndentation(block.join("\n"))) {
      onStale(library, index + 1);
      block = wanted
        .trimEnd()
        .split("\n")
        .map((each) => each && indentation + each);
    }
    output.push(...block, lines[end] ?? "");
    index = end;
  }
  return output.join("\n");
}
