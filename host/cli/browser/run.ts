import type { Command } from "commander";
import { addBrowserOptions, type BrowserOptions, timeoutOption, withBrowser } from "../browser-options.ts";
import { readArgument } from "./read-argument.ts";
import { showCell } from "./show-cell.ts";

const DEFAULT_SEC = 30;

async function run(file: string, options: BrowserOptions & { timeout: number }): Promise<void> {
  const code = await readArgument(file);
  // Each client has REPLs of its own, but a Kernel browser has only one, which outlives us.
  const request = { code, timeout_sec: options.timeout, reset: options.kernel !== undefined };
  await withBrowser(options, { name: "xwebmcp run", allTabs: false }, async (browser, callOptions) =>
    // A script's output is what it wrote, and no more.
    showCell({ ...(await browser.repl(request, callOptions)), value: undefined, page: undefined }),
  );
}

export function register(program: Command): void {
  addBrowserOptions(program.command("run"))
    .description("run one program in a fresh REPL")
    .argument("<file>", "a JavaScript file, or - for stdin")
    .addOption(timeoutOption(DEFAULT_SEC))
    .action(run);
}
