import * as z from "zod";
import { CodedError, messageOf } from "../../../shared/base/errors.ts";
import type { DefinitionListing } from "../../../shared/protocol/shapes.ts";
import { realLocation } from "../../machine/paths.ts";
import { fitListing } from "../fit/listing.ts";
import { flag, maxChars, text, type ToolContext, tool } from "../record.ts";

/** The library on disk has changed by now, so a browser that cannot be told is a warning and no failure. */
export async function applyLibrary(namespace: string, context: ToolContext): Promise<Omit<DefinitionListing, "tools">> {
  try {
    const { pending_origins, warnings } = await context.browser.syncLibrary({ namespace }, context);
    return { pending_origins, warnings };
  } catch (error) {
    const code = error instanceof CodedError ? error.code : "browser_not_connected";
    const message = `The library is saved, but the browser does not have the change yet. ${messageOf(error)}`;
    return { pending_origins: [], warnings: [{ code, message }] };
  }
}

/** A client names any path it likes, so only what is plainly a script is opened: never a key, a .env or JSON. */
async function refuseOtherFiles(path: string): Promise<void> {
  if (/\.[cm]?js$/i.test(await realLocation(path).catch(() => ""))) return;
  throw new CodedError(
    "path_not_allowed",
    "`path` must lead to a .js file. For anything else, give its text as `source`.",
  );
}

export const listCustomTools = tool({
  name: "list_custom_tools",
  description: "Search the installed tools, open tab or not. Start here, with the site's name as query.",
  arguments: {
    query: text,
    namespace: text,
    brief: flag,
    include_source: flag,
    limit: z.int().min(0).optional().describe("Default 50"),
    max_chars: maxChars,
  },
  effect: "reads",
  openWorld: false,
  advice: "Tools first: list_custom_tools {query} finds installed ones, and a call by name needs no open tab.",
  returns: "`{tools: Definition[], pending_origins, more?}`. Past the limit, `more` names the rest by namespace.",
  run: async ({ max_chars, ...args }, context) => ({
    value: fitListing(await context.browser.listCustomTools(args, context), "query or namespace", max_chars),
  }),
});

export const installTool = tool({
  name: "install_tool",
  description:
    'Keep a tool that you wrote, replacing one of the same name. Give path, or source and namespace. The file is one expression: [{kind: "cdp", match: {url_patterns: ["https://a.com/*"]}, tool: {name, description, inputSchema}, execute: async (input) => result}]. A "cdp" body uses browser_repl\'s helpers; a "page" body runs in the page.',
  arguments: {
    path: text.describe("A .js file"),
    source: text,
    namespace: text.describe("The site's domain; default: the file's folder"),
  },
  effect: "changes",
  openWorld: false,
  advice:
    "Once a task that may come again has worked, save_tool makes it one call. install_tool takes a tool that you wrote.",
  returns:
    "`{tools: Definition[], pending_origins, file, note, warnings?}`. The tools are live in open tabs on return. With Chrome closed they are saved all the same, and a warning says so.",
  async run(args, context) {
    if (args.path !== undefined) await refuseOtherFiles(args.path);
    const library = await import("../../library/install.ts");
    const { namespace, ...installed } = await library.installTool(context.home, args);
    const whole = { ...installed, ...(await applyLibrary(namespace, context)) };
    return { value: fitListing(whole, "list_custom_tools {namespace, query}") };
  },
});

export const removeTool = tool({
  name: "remove_tool",
  description: "Remove an installed tool by id, or by namespace and name.",
  arguments: { id: text, namespace: text, name: text },
  effect: "changes",
  openWorld: false,
  returns: "`{removed: id, warnings?}`",
  async run(args, context) {
    const library = await import("../../library/install.ts");
    const { removed, namespace } = await library.removeTool(context.home, args);
    return { value: { removed, warnings: (await applyLibrary(namespace, context)).warnings } };
  },
});
