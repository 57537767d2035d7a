import type { Command } from "commander";
import { addBrowserOptions, type BrowserOptions, withBrowser } from "../browser-options.ts";
import { print } from "../output.ts";

function dev(paths: string[], options: BrowserOptions): Promise<void> {
  return withBrowser(options, { name: "xwebmcp dev", allTabs: false }, async (browser, { signal }) => {
    const ended = new Promise((resolve) => {
      signal.addEventListener("abort", resolve);
      process.once("SIGTERM", resolve);
    });
    const { startDev } = await import("../../library/dev.ts");
    const stop = await startDev(browser, paths, print);
    await ended;
    await stop();
  });
}

export function register(program: Command): void {
  addBrowserOptions(program.command("dev"))
    .description("keep the tools under a path live in the browser while you edit them")
    .argument("<path...>", "a tool repository, a namespace's folder, or one file")
    .action(dev);
}
