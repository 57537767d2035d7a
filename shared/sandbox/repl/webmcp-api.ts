import type { ToolSpec } from "../../protocol/shapes.ts";
import { isRecord } from "../../base/text.ts";
import { flagArg, numberArg, optional, optionsArg, textArg } from "../helpers/arguments.ts";
import type { HelperContext } from "../helpers/context.ts";
import { describeDefinitions } from "../../tools/describe.ts";
import { type Execute, executeOf } from "../runner/tool-files.ts";

/** The live closures of the tools that cells added, by `namespace/name`. */
export type CellTools = Map<string, { id: string; execute: Execute }>;

/** Published programs read both `entry.tool.name` and `entry.name`. */
const flattened = <Entry extends { tool: ToolSpec }>(entry: Entry) => ({ ...entry.tool, ...entry });

export function webmcpApi(cellTools: CellTools) {
  return {
    async listTools(context: HelperContext, options?: unknown) {
      const excludeCustom = flagArg(optionsArg(options, ["excludeCustom"]).excludeCustom, "excludeCustom", false);
      return (await context.ask("listTools", { excludeCustom })).map(flattened);
    },

    invokeTool(context: HelperContext, tool: unknown, input?: unknown, options?: unknown) {
      const { timeoutSec, tabId, url } = optionsArg(options, ["timeoutSec", "tabId", "url"]);
      return context.ask("invokeTool", {
        tool: textArg(isRecord(tool) ? tool.tool_ref : tool, "The tool's ref or name"),
        input,
        timeout_sec: optional(timeoutSec, numberArg, "timeoutSec"),
        tab_id: optional(tabId, numberArg, "tabId"),
        url: optional(url, textArg, "url"),
      });
    },

    async addCustomTools(context: HelperContext, request: unknown) {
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

    async listCustomTools(context: HelperContext) {
      return (await context.ask("listCustomTools", {})).map(flattened);
    },

    async removeCustomTool(context: HelperContext, id: unknown) {
      const removed = await context.ask("removeCustomTool", { id: textArg(id, "id") });
      for (const [key, tool] of cellTools) if (tool.id === id) cellTools.delete(key);
      return removed;
    },
  };
}
