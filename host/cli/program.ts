import { Command } from "commander";
import { VERSION } from "../../shared/base/product.ts";
import * as add from "./library/add.ts";
import * as allow from "./library/allow.ts";
import * as attach from "./library/attach.ts";
import * as check from "./browser/check.ts";
import * as demo from "./demo.ts";
import * as dev from "./library/dev.ts";
import * as invoke from "./browser/invoke.ts";
import * as list from "./library/list.ts";
import * as mcp from "./browser/mcp.ts";
import * as newTool from "./library/new.ts";
import * as remove from "./library/remove.ts";
import * as repair from "./library/repair.ts";
import * as repl from "./browser/repl.ts";
import * as run from "./browser/run.ts";
import * as save from "./browser/save.ts";
import * as setup from "./setup.ts";
import * as status from "./status.ts";
import * as tools from "./browser/tools.ts";
import * as uninstall from "./uninstall.ts";
import * as validate from "./library/validate.ts";

export const program = new Command("xwebmcp")
  .description("Lets any MCP client work in your own logged-in Chrome through typed tools.")
  .version(VERSION)
  .showHelpAfterError("Add --help for usage.")
  .exitOverride();

// In the order of the help text. Each module loads its heavy work only when its command runs.
const inBrowser = [mcp, tools, invoke, repl, run, save, check];
const library = [add, list, remove, allow, repair, attach, newTool, dev, validate];
for (const command of [setup, status, demo, ...inBrowser, ...library, uninstall]) command.register(program);
