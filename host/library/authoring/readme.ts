import type { ToolSpec } from "../../../shared/protocol/shapes.ts";
import { briefSpec } from "../../../shared/tools/search.ts";
import { TOOLS_FOLDER } from "../sources/registry.ts";

const HEADER = /^\s*\|\s*tool\s*\|\s*description\s*\|\s*$/i;
const RULE = /^\s*\|\s*:?-+:?\s*\|\s*:?-+:?\s*\|\s*$/;

/** A tool's name, and its description as the table's cell holds it. */
export type Row = [tool: string, cell: string];

export const readmePath = (domain: string) => `${TOOLS_FOLDER}/${domain}/README.md`;

export function rowOf(spec: ToolSpec): Row {
  return [spec.name, briefSpec(spec).description.replace(/\s+/g, " ").replaceAll("|", "\\|").trim()];
}

/** The lines that the table takes up, and its rows; `null` if there is none. */
export function findTable(text: string): { start: number; end: number; rows: Row[] } | null {
  const lines = text.split("\n");
  const start = lines.findIndex((line, index) => HEADER.test(line) && RULE.test(lines[index + 1] ?? ""));
  if (start < 0) return null;
  let end = start + 2;
  while (lines[end]?.trimStart().startsWith("|")) end++;
  const rows = lines.slice(start + 2, end).map((line): Row => {
    const [, name = "", cell = ""] = /^\s*\|([^|]*)\|?(.*?)\|?\s*$/.exec(line) ?? [];
    // The name may be code, or a link to the file.
    return [/[\w.-]+/.exec(name.replaceAll("\\", ""))?.[0] ?? "", cell.trim()];
  });
  return { start, end, rows };
}

/** What is wrong with a domain's README; `null` if nothing is. */
export function readmeProblem(text: string | null, domain: string, tools: string[]): string | null {
  if (text === null) return "is missing.";
  if (text.trimStart().split("\n", 1)[0]?.trimEnd() !== `# ${domain}`)
    return `must start with the heading # ${domain}.`;
  const listed = findTable(text)?.rows.map(([name]) => name);
  if (!listed) return "has no | tool | description | table.";
  const missing = tools.filter((name) => !listed.includes(name));
  if (missing.length > 0) return `has no row for ${missing.join(", ")}.`;
  const extra = listed.filter((name, index) => !tools.includes(name) || listed.indexOf(name) < index);
  if (extra.length > 0) return `has a row too many: ${extra.join(", ")}.`;
  return listed.join() === tools.toSorted().join() ? null : "has rows that are not sorted by name.";
}

/** The README with this heading and table. Any other text in it stays. */
export function withTable(text: string | null, domain: string, rows: Row[]): string {
  const body = (text ?? "").replace(/^\s*# .*/, "").trim();
  const table = [
    "| tool | description |",
    "|---|---|",
    ...rows.toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([name, cell]) => `| \`${name}\` | ${cell} |`),
  ];
  const found = findTable(body);
  const lines = body.split("\n");
  const rest = found ? lines.toSpliced(found.start, found.end - found.start, ...table) : [body, "", ...table];
  return `# ${domain}\n\n${rest.join("\n").trim()}\n`;
}
