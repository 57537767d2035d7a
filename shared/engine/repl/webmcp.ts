import { CodedError } from "../../base/errors.ts";
import { randomId } from "../../base/ids.ts";
import { LIMITS } from "../../base/limits.ts";
import { fitsBytes } from "../../base/text.ts";
import type { Tool } from "../../protocol/shapes.ts";
import { namespaceSchema, type ToolFile } from "../../protocol/tool-files.ts";
import { parseOrRefuse } from "../../protocol/validate.ts";
import { checkDefinitions } from "../../tools/definitions.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { CustomTool, type TrialHost } from "../catalog/custom-tool.ts";
import type { Listing } from "../catalog/listing.ts";
import { parseRef } from "../catalog/live-tools.ts";
import type { Caller } from "../gate/caller.ts";
import type { CellPort } from "../run/port.ts";
import type { ToolCalls } from "../run/tool-calls.ts";

/** What a cell needs to list, add and call tools. */
export interface Tools {
  catalog: Catalog;
  listing: Listing;
  calls: ToolCalls;
}

/** What `webmcp.*` does for one REPL. */
export function webmcpPort(
  host: TrialHost,
  caller: Caller,
  { catalog, listing, calls }: Tools,
): Omit<CellPort, "emitImage" | "memory" | "print"> {
  const { client } = host;
  let trials: CustomTool[] = [];
  const keep = (tools: CustomTool[]) => catalog.setReplTools(host, (trials = tools));

  return {
    /** The attached tab's tools come first, so that a search by name finds the page that the cell is on. */
    async listTools({ excludeCustom }) {
      const call = caller.running;
      const { tools, warnings = [] } = await listing.tools(client, { exclude_custom: excludeCustom });
      for (const { code, message } of warnings) call.trace.warn(code, message);
      const here = ({ source }: Tool) => Number(source.tab_id === caller.attached?.tabId);
      return tools.toSorted((a, b) => here(b) - here(a));
    },

    async invokeTool({ tool, input, timeout_sec, tab_id, url }) {
      const cell = caller.running;
      const bare = !tool.includes("/") && url === undefined && tab_id === undefined;
      const which = parseRef(tool)
        ? { tool_ref: tool, tab_id }
        : { tool, tab_id: bare ? (caller.attached?.tabId ?? caller.firstTab()?.id) : tab_id };
      const options = { signal: cell.signal, onProgress: cell.onProgress };
      const result = await calls.invoke(client, { ...which, url, input, timeout_sec }, options, cell);
      if (result.tab_id !== undefined) caller.attached ??= { tabId: result.tab_id };
      return result;
    },

    listCustomTools: () => catalog.all(client).map((tool) => tool.definition),

    addCustomTools({ namespace: given, definitions, overwrite }) {
      const namespace = parseOrRefuse(namespaceSchema, given, "namespace");
      if (!fitsBytes(JSON.stringify(definitions) ?? "", LIMITS.namespaceSourceBytes))
        throw new CodedError("too_large", "A namespace's source may have 8 MB. Split it over several namespaces.");
      const origin = { namespace, file: `${namespace}/repl.js`, source: "" };
      const file: ToolFile = {
        ...origin,
        hash: randomId(8),
        layer: "repl",
        tools: checkDefinitions(definitions, origin),
      };
      const added = file.tools.map((entry) => new CustomTool(entry, file, host));
      const kept = trials.filter((tool) => !overwrite || tool.file.namespace !== namespace);
      const taken = added.find(({ fullName }) => kept.some((tool) => tool.fullName === fullName));
      if (taken) {
        const message = `${taken.fullName} already exists. Pass forceOverwriteNamespace: true to replace it.`;
        throw new CodedError("custom_tool_conflict", message);
      }
      keep([...kept, ...added]);
      return added.map((tool) => tool.definition);
    },

    removeCustomTool({ id }) {
      const kept = trials.filter(({ entry }) => entry.id !== id);
      const removed = kept.length < trials.length;
      if (removed) keep(kept);
      else if (catalog.all(client).some(({ entry }) => entry.id === id))
        throw new CodedError(
          "command_not_allowed",
          "A cell can only remove the tools that its REPL added. Use remove_tool.",
        );
      return removed;
    },
  };
}
