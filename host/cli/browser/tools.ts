import type { Command } from "commander";
import type { Tool } from "../../../shared/protocol/shapes.ts";
import { cutChars } from "../../../shared/base/text.ts";
import { addBrowserOptions, type BrowserOptions, withBrowser } from "../browser-options.ts";
import { log, logWarnings, print, printJson, table } from "../output.ts";

const CELL_CHARS = 70;

function row({ tool_ref, tool, source }: Tool): string[] {
  const name = source.custom ? `${source.custom.namespace}/${tool.name}` : tool.name;
  const page = cutChars(source.frame?.url ?? source.page_url, CELL_CHARS);
  const from = source.custom ? "custom" : "site";
  return [tool_ref, name, from, String(source.tab_id), page, cutChars(tool.description, CELL_CHARS)];
}

export function register(program: Command): void {
  addBrowserOptions(program.command("tools"))
    .description("list the tools that are live in open tabs")
    .option("--json", "print {tools: Tool[]}")
    .action((options: BrowserOptions & { json?: boolean }) =>
      withBrowser(options, { name: "xwebmcp tools", allTabs: true }, async (browser, callOptions) => {
        const { tools, pending_origins, warnings } = await browser.listTools({}, callOptions);
        if (options.json) printJson({ tools });
        else if (tools.length === 0) print("No open tab has a tool.");
        else print(table([["REF", "TOOL", "FROM", "TAB", "PAGE", "DESCRIPTION"], ...tools.map(row)]));
        logWarnings(warnings);
        if (pending_origins.length > 0)
          log(`Waiting for access in the extension's popup: ${pending_origins.join(" ")}`);
      }),
    );
}
