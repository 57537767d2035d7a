import type { Command } from "commander";
import type { ReplResult } from "../../shared/protocol/shapes.ts";
import { Scratch } from "../machine/scratch.ts";
import { currentHome } from "../system/home.ts";
import { addBrowserOptions, type BrowserOptions, timeoutOption, withBrowser } from "./browser-options.ts";
import { log, logWarnings, print } from "./output.ts";
import { readArgument } from "./read-argument.ts";

const DEFAULT_SEC = 30;

async function show(result: ReplResult): Promise<void> {
  const scratch = new Scratch(currentHome());
  const last = result.content.at(-1);
  const screenshot = !result.success && last?.type === "image" ? last : undefined;
  for (const item of result.content) {
    if (item.type === "text") (item.channel === "stderr" ? log : print)(item.text.replace(/\n$/, ""));
    else if (item !== screenshot) print(`image: ${await scratch.writeImage(item)}`);
  }
  if (result.content_truncated) log("The output was cut. Write less.");
  logWarnings(result.warnings);
  if (result.success) return;
  const { error = "The program failed.", stack = "" } = result;
  log(stack.includes(error) ? stack : `${error}\n${stack}`.trimEnd());
  if (screenshot) log(`screenshot: ${await scratch.writeImage(screenshot)}`);
  process.exitCode = 1;
}

async function run(file: string, options: BrowserOptions & { timeout: number }): Promise<void> {
  const code = await readArgument(file);
  // Each client has REPLs of its own, but a Kernel browser has only one, which outlives us.
  const request = { code, timeout_sec: options.timeout, reset: options.kernel !== undefined };
  await withBrowser(options, { name: "xwebmcp run", allTabs: false }, async (browser, signal) =>
    show(await browser.repl(request, { signal, onProgress: process.stderr.isTTY ? log : undefined })),
  );
}

export function register(program: Command): void {
  addBrowserOptions(program.command("run"))
    .description("run one program in a fresh REPL")
    .argument("<file>", "a JavaScript file, or - for stdin")
    .addOption(timeoutOption(DEFAULT_SEC))
    .action(run);
}
