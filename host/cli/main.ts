#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { CodedError, messageOf } from "../../shared/base/errors.ts";
import { VERSION } from "../../shared/base/product.ts";
import * as add from "./add.ts";
import * as allow from "./allow.ts";
import * as attach from "./attach.ts";
import * as check from "./check.ts";
import * as demo from "./demo.ts";
import * as dev from "./dev.ts";
import * as invoke from "./invoke.ts";
import * as list from "./list.ts";
import * as mcp from "./mcp.ts";
import * as newTool from "./new.ts";
import { log, UsageError } from "./output.ts";
import * as remove from "./remove.ts";
import * as repair from "./repair.ts";
import * as repl from "./repl.ts";
import * as run from "./run.ts";
import * as save from "./save.ts";
import * as setup from "./setup.ts";
import * as status from "./status.ts";
import * as tools from "./tools.ts";
import * as uninstall from "./uninstall.ts";
import * as validate from "./validate.ts";

const FAILURE = 1;
const WRONG_USAGE = 2;

const program = new Command("xwebmcp")
  .description("Lets any MCP client work in your own logged-in Chrome through typed tools.")
  .version(VERSION)
  .showHelpAfterError("Add --help for usage.")
  .exitOverride();

// In the order of the help text. Each module loads its heavy work only when its command runs.
const inBrowser = [mcp, tools, invoke, repl, run, save, check];
const library = [add, list, remove, allow, repair, attach, newTool, dev, validate];
for (const command of [setup, status, demo, ...inBrowser, ...library, uninstall]) command.register(program);

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
  log(`error${error instanceof CodedError ? ` (${error.code})` : ""}: ${messageOf(error)}`);
  return error instanceof UsageError ? WRONG_USAGE : FAILURE;
}

// A reader such as `head` may go before we have finished.
process.stdout.on("error", (error: NodeJS.ErrnoException) =>
  process.exit(error.code === "EPIPE" ? undefined : FAILURE),
);

program.parseAsync().catch((error: unknown) => {
  process.exitCode = report(error);
});
