import { Command } from "commander";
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

export const program = new Command("xwebmcp")
  .description("Lets any MCP client work in your own logged-in Chrome through typed tools.")
  .version(VERSION)
  .showHelpAfterError("Add --help for usage.")
  .exitOverride();

// In the order of the help text. Each module loads its heavy work only when its command runs.
const inBrowser = [mcp, tools, invoke, repl, run, save, check];
const library = [add, list, remove, allow, repair, attach, newTool, dev, validate];
for (const command of [setup, status, demo, ...inBrowser, ...library, uninstall]) command.register(program);
