import type { Command } from "commander";
import { addBrowserOptions, type BrowserOptions, withBrowser } from "../browser-options.ts";
import { print, printJson, table } from "../output.ts";

function check(which: string | undefined, options: BrowserOptions & { json?: boolean }): Promise<void> {
  const [namespace, name] = which?.split(/\/(.*)/s).map((part) => part || undefined) ?? [];
  return withBrowser(options, { name: "xwebmcp check", allTabs: false }, async (browser, callOptions) => {
    const { checkTools } = await import("../../library/saving/check.ts");
    const results = await checkTools(browser, { namespace, name }, callOptions);
    const rows = results.map((each) => [
      `${each.namespace}/${each.name}`,
      each.status,
      each.message?.split("\n")[0] ?? "",
    ]);
    if (options.json) printJson({ results });
    else print(rows.length > 0 ? table([["TOOL", "STATUS", ""], ...rows]) : "No tool is installed.");
    if (results.some(({ status }) => status === "failed")) process.exitCode = 1;
  });
}

export function register(program: Command): void {
  addBrowserOptions(program.command("check"))
    .description("run tools' examples without writing, and exit with 1 if one fails")
    .argument("[tools]", "namespace, or namespace/name; by default all")
    .option("--json", "print {results: [{namespace, name, status, step?, message?}]}")
    .action(check);
}
