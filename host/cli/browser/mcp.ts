import { existsSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { messageOf } from "../../../shared/base/errors.ts";
import type { McpOptions } from "../../mcp/serve.ts";
import { TOOLS } from "../../mcp/tools/all.ts";
import { grantOrigins } from "../../backends/launch/grant-patterns.ts";
import { addBrowserOptions } from "../browser-options.ts";
import { log, UsageError } from "../output.ts";

function addPath(path: string, paths: string[] = []): string[] {
  if (!existsSync(path)) throw new InvalidArgumentError("No such file or folder.");
  return [...paths, path];
}

function addPattern(pattern: string, patterns: string[] = []): string[] {
  try {
    return [...patterns, ...grantOrigins(pattern)];
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

function addFlag(flag: string, flags: string[] = []): string[] {
  return [...flags, flag];
}

function addToolNames(list: string, names: string[] = []): string[] {
  const known = TOOLS.map(({ name }) => name);
  const given = list.split(",").map((name) => name.trim());
  if (given.every((name) => known.includes(name))) return [...names, ...given];
  throw new InvalidArgumentError(`Choose from: ${known.join(", ")}.`);
}

function addExposed(list: string, choices: string[] = []): string[] {
  const given = list.split(",").map((choice) => choice.trim());
  if (given.every((choice) => /^[^\s/]+(\/[^\s/]+)?$/.test(choice))) return [...choices, ...given];
  throw new InvalidArgumentError("Give a namespace or namespace/name, as `xwebmcp list` shows them.");
}

export function register(program: Command): void {
  addBrowserOptions(program.command("mcp"))
    .description("serve MCP on stdin and stdout")
    .option("--all-tabs", "also reach the user's own tabs, on granted sites")
    .option("--dev <path>", "watch a tool repository, folder or file (repeatable)", addPath)
    .option("--tools <a,b>", "offer only these MCP tools", addToolNames)
    .option("--expose <namespace[/name],…>", "also offer these installed tools as MCP tools of their own", addExposed)
    .addOption(new Option("--launch", "start a separate Chrome profile").conflicts(["profile", "kernel", "cdp"]))
    .option("--headless", "with --launch: show no window")
    .option("--grant <pattern>", "with --launch: grant a site (repeatable)", addPattern)
    .option("--chrome-arg <flag>", "with --launch: one more flag for the browser (repeatable)", addFlag)
    .action(async (options: McpOptions) => {
      if (!options.launch && (options.headless || options.grant || options.chromeArg)) {
        throw new UsageError(
          "--headless, --grant and --chrome-arg need --launch. In your own Chrome, grant sites in the extension's popup.",
        );
      }
      // Without a window, nobody could answer.
      if (options.headless) options.siteWait ??= 0;
      const { serve } = await import("../../mcp/serve.ts");
      await serve(options, log);
    });
}
