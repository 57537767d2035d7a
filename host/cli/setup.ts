import { Argument, type Command, Option } from "commander";
import { currentHome } from "../system/home.ts";
import { BROWSER_NAMES } from "../chrome/browsers.ts";
import type { TargetOptions } from "../chrome/locate.ts";
import { print } from "./output.ts";

export function addTargetOptions(command: Command): Command {
  return command
    .addOption(new Option("--browser <name>", "which browser, when several are installed").choices(BROWSER_NAMES))
    .option("--user-data-dir <dir>", "the browser's data folder, if it is not the usual one");
}

export function register(program: Command): void {
  addTargetOptions(program.command("setup"))
    .description("install the extension's files and the native host; run it again after an upgrade")
    .addArgument(new Argument("<what>", "the same for every Chromium-based browser").choices(["chrome"]))
    .option("--no-open", "do not open the browser at the manual step")
    .action(async (_what: string, options: TargetOptions & { open: boolean }) => {
      const { runSetup } = await import("../setup/setup-chrome.ts");
      await runSetup(currentHome(), options, print);
    });
}
