import type { Command } from "commander";
import { addBrowserOptions, type BrowserOptions, withBrowser } from "../browser-options.ts";
import { logWarnings, print, table } from "../output.ts";

export function register(program: Command): void {
  addBrowserOptions(program.command("attach"))
    .description("push the library to the browser now")
    .action((options: BrowserOptions) =>
      withBrowser(options, { name: "xwebmcp attach", allTabs: false }, async (browser, { signal }) => {
        const { tools, pending_origins, warnings = [] } = await browser.syncLibrary({}, { signal });
        const rows = tools.map(({ id, namespace, tool, kind }) => [id, `${namespace}/${tool.name}`, kind]);
        print(rows.length > 0 ? table(rows) : "No tool is attached. Add some with `xwebmcp add <source>`.");
        if (pending_origins.length > 0) {
          print("\nPending origins (grant them in the extension's popup):");
          for (const origin of pending_origins) print(`  ${origin}`);
        }
        logWarnings(warnings);
        if (warnings.length > 0) process.exitCode = 1;
      }),
    );
}
