import type { Request } from "../../protocol/browser.ts";
import { CodedError } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Definition, Result, Tool } from "../../protocol/shapes.ts";
import { fitsBytes } from "../../base/text.ts";
import { namespaceSchema, type ToolFile } from "../../protocol/tool-files.ts";
import { parseOrRefuse } from "../../protocol/validate.ts";
import { checkDefinitions } from "../../tools/definitions.ts";
import { invoke } from "../calls/invoke.ts";
import { CustomTool } from "../catalog.ts";
import { randomId } from "../../base/ids.ts";
import { listTools } from "../listing.ts";
import { parseRef } from "../live-tools.ts";
import { updateAllStubs } from "../stubs.ts";
import type { Repl } from "./repl.ts";

/** What `webmcp.*` does for one REPL. */
export class ReplWebmcp {
  #tools: CustomTool[] = [];
  readonly #repl: Repl;

  constructor(repl: Repl) {
    this.#repl = repl;
  }

  /** The attached tab's tools come first, so that a search by name finds the page that the cell is on. */
  async listTools(excludeCustom: boolean | undefined): Promise<Tool[]> {
    const { caller, client, services } = this.#repl;
    const call = caller.running;
    const { tools, warnings = [] } = await listTools(services, client, { exclude_custom: excludeCustom });
    for (const { code, message } of warnings) call.trace.warn(code, message);
    const here = ({ source }: Tool) => Number(source.tab_id === caller.attached?.tabId);
    return tools.toSorted((a, b) => here(b) - here(a));
  }

  async invokeTool({ tool, input, timeout_sec, tab_id, url }: Request<"invoke"> & { tool: string }): Promise<Result> {
    const { caller, client, services } = this.#repl;
    const cell = caller.running;
    const bare = !tool.includes("/") && url === undefined;
    const which = parseRef(tool)
      ? { tool_ref: tool }
      : { tool, url, tab_id: tab_id ?? (bare ? caller.attached?.tabId : undefined) };
    const options = { signal: cell.signal, onProgress: cell.onProgress };
    const result = await invoke(services, client, { ...which, input, timeout_sec }, options, cell);
    if (result.tab_id !== undefined) caller.attached ??= { tabId: result.tab_id };
    return result;
  }

  listCustomTools(): Definition[] {
    return this.#repl.services.catalog.all(this.#repl.client).map((tool) => tool.definition);
  }

  async add(given: string, definitions: unknown, overwrite: boolean): Promise<Definition[]> {
    const namespace = parseOrRefuse(namespaceSchema, given, "namespace");
    if (!fitsBytes(JSON.stringify(definitions) ?? "", LIMITS.namespaceSourceBytes)) {
      throw new CodedError("too_large", "A namespace's source may have 8 MB. Split it over several namespaces.");
    }
    const origin = { namespace, file: `${namespace}/repl.js`, source: "" };
    const file: ToolFile = {
      ...origin,
      hash: randomId(8),
      layer: "repl",
      tools: checkDefinitions(definitions, origin),
    };
    const added = file.tools.map((entry) => new CustomTool(entry, file, this.#repl));
    const kept = this.#tools.filter((tool) => !overwrite || tool.file.namespace !== namespace);
    const taken = added.find(({ fullName }) => kept.some((tool) => tool.fullName === fullName));
    if (taken) {
      throw new CodedError(
        "custom_tool_conflict",
        `${taken.fullName} already exists. Pass forceOverwriteNamespace: true to replace it.`,
      );
    }
    await this.#set([...kept, ...added]);
    return added.map((tool) => tool.definition);
  }

  async remove(id: string): Promise<boolean> {
    const kept = this.#tools.filter(({ entry }) => entry.id !== id);
    const removed = kept.length < this.#tools.length;
    if (removed) await this.#set(kept);
    else if (this.listCustomTools().some((definition) => definition.id === id)) {
      throw new CodedError(
        "command_not_allowed",
        "A cell can only remove the tools that its REPL added. Use remove_tool.",
      );
    }
    return removed;
  }

  async #set(tools: CustomTool[]): Promise<void> {
    this.#tools = tools;
    this.#repl.services.catalog.setReplTools(this.#repl, tools);
    await updateAllStubs(this.#repl.services);
  }
}
