import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { Site } from "../../tests/support/site.ts";
import type { Workspace } from "../../tests/support/workspace.ts";

const FILE_BYTES = 12_000;
export const TOOLS_PER_NAMESPACE = 10;

const siteName = (index: number) => `site${Math.floor(index / TOOLS_PER_NAMESPACE)}`;
export const toolPath = (index: number) => `library/domains/${siteName(index)}/tool_${index}.js`;

const reader = (index: number, part: number) => `
    function read${part}(root, limit = ${index + part}) {
      const rows = [...root.querySelectorAll("[data-part='${index}-${part}'] li")].slice(0, limit);
      return rows.map((row) => ({ name: row.textContent.trim(), price: Number(/[\\d.]+/.exec(row.dataset.price)?.[0]) }));
    }`;

/** 12 KB of code that no other file shares. As in the public library, four in five are `page` tools. */
export function toolFile(site: Site, index: number, answer = "first"): string {
  const text = (name: string) => [
    name,
    { type: "string", description: `The ${name} to look for on ${siteName(index)}.` },
  ];
  const schema = { type: "object", properties: Object.fromEntries(["query", "category", "brand", "sort"].map(text)) };
  const tool = {
    name: `tool_${index}`,
    description: `Searches part ${index} of the catalog. ${"It gives each product's name and price, and changes nothing. ".repeat(5)}`,
    inputSchema: schema,
    outputSchema: { type: "object", properties: { answer: { type: "string" } }, required: ["answer"] },
  };
  let source = `[{
  kind: "${index % 5 === 4 ? "cdp" : "page"}",
  match: { url_patterns: ["${site.pattern(siteName(index))}"] },
  tool: ${JSON.stringify(tool, null, 2)},
  async execute() {`;
  for (let part = 0; source.length < FILE_BYTES; part++) source += reader(index, part);
  return `${source}\n    return { answer: "${answer}" };\n  },\n}];\n`;
}

/** A git repository of `count` tools, ten to a namespace. Gives its folder. */
export function writeLibrary(workspace: Workspace, site: Site, count: number): string {
  for (let index = 0; index < count; index++) workspace.write(toolPath(index), toolFile(site, index));
  const cwd = join(workspace.dir, "library");
  const author = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"];
  for (const command of [["init"], ["add", "."], ["commit", "--message", "Add the tools"]]) {
    execFileSync("git", [...author, ...command], { cwd, env: workspace.env, stdio: "pipe" });
  }
  return cwd;
}
