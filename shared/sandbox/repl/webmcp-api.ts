import type { ToolSpec } from "../../protocol/shapes.ts";
import { isRecord } from "../../base/text.ts";
import { flagArg, numberArg, optional, optionsArg, textArg } from "../step/arguments.ts";
import type { StepFunction } from "../step/helper.ts";
import { describeDefinitions } from "../../tools/describe.ts";
import { type Execute, executeOf } from "../code/execute.ts";

/** The live closures of the tools that cells added, by `namespace/name`. */
export type CellTools = Map<string, { id: string; execute: Execute }>;

/** Published programs read both `entry.tool.name` and `entry.name`. */
const flattened = <Entry extends { tool: ToolSpec }>(entry: Entry) => ({ ...entry.tool, ...entry });

export const webmcpSteps = (cellTools: CellTools): StepFunction[] => [
  {
    name: "webmcp.listTools",
    parameters: "{excludeCustom = false}",
    description:
      "The tools that are live in the caller's tabs, each with `tool_ref`, `name`, `description`, `inputSchema` and `source`.",
    effect: "none",
    async run(context, options?: unknown) {
      const excludeCustom = flagArg(optionsArg(options, ["excludeCustom"]).excludeCustom, "excludeCustom", false);
      return (await context.ask("listTools", { excludeCustom })).map(flattened);
    },
  },
  {
    name: "webmcp.invokeTool",
    parameters: "refOrName, input?, {timeoutSec?, tabId?, url?}",
    description:
      "Calls a tool and gives its result, `{status, output, error_text, …}`. Check `status`: only a refusal throws.",
    effect: "runs",
    run(context, tool: unknown, input?: unknown, options?: unknown) {
      const { timeoutSec, tabId, url } = optionsArg(options, ["timeoutSec", "tabId", "url"]);
      return context.ask("invokeTool", {
        tool: textArg(isRecord(tool) ? tool.tool_ref : tool, "The tool's ref or name"),
        input,
        timeout_sec: optional(timeoutSec, numberArg, "timeoutSec"),
        tab_id: optional(tabId, numberArg, "tabId"),
        url: optional(url, textArg, "url"),
      });
    },
  },
  {
    name: "webmcp.addCustomTools",
    parameters: "{namespace, tools, forceOverwriteNamespace = false}",
    description:
      "Adds definitions, each `{kind, match: {url_patterns}, tool: {name, description, inputSchema}, execute}`, for as long as this REPL lives. To keep one, pass its source to `install_tool`.",
    effect: "none",
    async run(context, request: unknown) {
      const given = optionsArg(request, ["namespace", "tools", "forceOverwriteNamespace"]);
      const namespace = textArg(given.namespace, "namespace");
      const overwrite = flagArg(given.forceOverwriteNamespace, "forceOverwriteNamespace", false);
      const live: unknown = await given.tools;
      const added = await context.ask("addCustomTools", {
        namespace,
        definitions: describeDefinitions(live),
        overwrite,
      });
      for (const key of cellTools.keys()) if (overwrite && key.startsWith(`${namespace}/`)) cellTools.delete(key);
      for (const { id, tool } of added) {
        const execute = executeOf(live, tool.name);
        if (execute) cellTools.set(`${namespace}/${tool.name}`, { id, execute });
      }
      return added.map(flattened);
    },
  },
  {
    name: "webmcp.listCustomTools",
    parameters: "",
    description: "The custom tools' definitions, each with `id`, `namespace` and `name`.",
    effect: "none",
    async run(context) {
      return (await context.ask("listCustomTools", {})).map(flattened);
    },
  },
  {
    name: "webmcp.removeCustomTool",
    parameters: "id",
    description: "Removes a tool that this REPL added, and tells whether it was there.",
    effect: "none",
    async run(context, id: unknown) {
      const removed = await context.ask("removeCustomTool", { id: textArg(id, "id") });
      for (const [key, tool] of cellTools) if (tool.id === id) cellTools.delete(key);
      return removed;
    },
  },
];
