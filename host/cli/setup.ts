import { Argument, type Command, Option } from "commander";
import { BROWSER_NAMES } from "../chrome/browsers.ts";
import { CLIENT_NAMES, type ClientName } from "../install/record.ts";
import type { SetupOptions } from "../setup/setup-chrome.ts";
import { currentHome } from "../system/home.ts";
import { thisSystem } from "../system/platform.ts";
import { log, print } from "./output.ts";

export function addTargetOptions(command: Command): Command {
  return command
    .addOption(new Option("--browser <name>", "which browser, when several are installed").choices(BROWSER_NAMES))
    .option("--user-data-dir <dir>", "the browser's data folder, if it is not the usual one");
}

async function setUpClients(names: ClientName[], { remove }: { remove?: boolean }): Promise<void> {
  const { addClients, removeClients } = await import("../setup/setup-client.ts");
  const { lines, failures } = await (remove ? removeClients : addClients)(names, {
    home: currentHome(),
    system: thisSystem(),
  });
  for (const line of lines) print(line);
  for (const line of failures) log(`error: ${line}`);
  if (failures.length > 0) process.exitCode = 1;
}

export function register(program: Command): void {
  const setup = program.command("setup").description("set up the browser, or add the server to MCP clients");
  addTargetOptions(setup.command("chrome"))
    .description(
      "install the extension's files and the native host, for any Chromium-based browser; run it again after an upgrade",
    )
    .option("--no-open", "do not open the browser at the manual step")
    .option("--no-wait", "upgrade at once, even if that ends running calls")
    .action(async (options: SetupOptions) => {
      const { runSetup } = await import("../setup/setup-chrome.ts");
      await runSetup(currentHome(), options, print);
    });
  setup
    .command("client")
    .description("register the server, and the skill, in MCP clients")
    .addArgument(new Argument("<client...>", "one or more").choices(CLIENT_NAMES))
    .option("--remove", "take them out again")
    .action(setUpClients);
}
