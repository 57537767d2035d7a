import * as z from "zod";
import { browserRequests } from "../../shared/protocol/browser.ts";
import { CodedError, messageOf } from "../../shared/base/errors.ts";
import type { DefinitionListing } from "../../shared/protocol/shapes.ts";
import { parseOrRefuse } from "../../shared/protocol/validate.ts";
import { realLocation } from "../machine/paths.ts";
import { cellReply } from "./cell-reply.ts";
import type { ToolContext, ToolRecord } from "./record.ts";

type Handler = ToolRecord["run"];

const text = z.string().optional();
const installArguments = z.object({ path: text, source: text, namespace: text });
const removeArguments = z.object({ id: text, namespace: text, name: text });

function parse<Schema extends z.ZodType>(schema: Schema, args: unknown): z.output<Schema> {
  return parseOrRefuse(schema, args, "Wrong arguments");
}

export const listTools: Handler = async (args, context) => ({
  value: await context.browser.listTools(parse(browserRequests.listTools, args), context),
});

export const listCustomTools: Handler = async (args, context) => ({
  value: await context.browser.listCustomTools(parse(browserRequests.listCustomTools, args), context),
});

export const openTab: Handler = async (args, context) => ({
  value: await context.browser.openTab(parse(browserRequests.openTab, args), context),
});

export const navigateTab: Handler = async (args, context) => ({
  value: await context.browser.navigateTab(parse(browserRequests.navigateTab, args), context),
});

export const showTab: Handler = async (args, context) => ({
  value: await context.browser.showTab(parse(browserRequests.showTab, args), context),
});

export const closeTab: Handler = async (args, context) => ({
  value: await context.browser.closeTab(parse(browserRequests.closeTab, args), context),
});

export const listTabs: Handler = async (_args, context) => ({ value: await context.browser.listTabs({}, context) });

export const getInvocation: Handler = async (args, context) => ({
  value: args.invocation_id
    ? await context.browser.getInvocation(parse(browserRequests.getInvocation, args), context)
    : await context.browser.listInvocations({}, context),
});

export const invokeTool: Handler = async (args, context) => {
  const request = parse(browserRequests.invoke, { input: {}, ...args });
  if ((request.tool_ref === undefined) === (request.tool === undefined)) {
    throw new CodedError("invalid_input", "Give either `tool_ref`, or `tool` as namespace/name.");
  }
  const value = await context.browser.invoke(request, context);
  return { value, failed: value.status === "error" };
};

export const repl: Handler = async (args, context) => {
  const request = parse(browserRequests.repl, args.reset === true ? { code: "", ...args } : args);
  return cellReply(await context.browser.repl(request, context), context.home);
};

/** The library on disk has changed by now, so a browser that cannot be told is a warning and no failure. */
async function applyLibrary(namespace: string, context: ToolContext): Promise<Omit<DefinitionListing, "tools">> {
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

export const installTool: Handler = async (args, context) => {
  const request = parse(installArguments, args);
  if (request.path !== undefined) await refuseOtherFiles(request.path);
  const library = await import("../library/install.ts");
  const { namespace, ...installed } = await library.installTool(context.home, request);
  return { value: { ...installed, ...(await applyLibrary(namespace, context)) } };
};

export const removeTool: Handler = async (args, context) => {
  const library = await import("../library/install.ts");
  const { removed, namespace } = await library.removeTool(context.home, parse(removeArguments, args));
  return { value: { removed, warnings: (await applyLibrary(namespace, context)).warnings } };
};
