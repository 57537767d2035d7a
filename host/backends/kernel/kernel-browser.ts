import type { Browser, Request } from "../../../shared/protocol/browser.ts";
import { CodedError, type ErrorCode, ignore } from "../../../shared/base/errors.ts";
import { LIMITS, TIMING } from "../../../shared/base/limits.ts";
import type { ReplResult, Result, Tab, Tool, Warning } from "../../../shared/protocol/shapes.ts";
import { cutBytes } from "../../../shared/base/text.ts";
import { requireFittingInput } from "../../../shared/tools/values.ts";
import { listDefinitions } from "../../../shared/tools/listing.ts";
import { briefSpec, rank } from "../../../shared/tools/search.ts";
import { clientDiagnostics, lostCell, lostInvocation } from "../extension/lost-calls.ts";
import type { Home } from "../../system/home.ts";
import { KernelApi, type KernelSettings, Unanswered } from "./api.ts";
import { Attacher } from "./attacher.ts";
import { CallLog } from "./call-log.ts";

const MAX_CALL_SEC = 120;
const NO_PAGE: Warning = {
  code: "page_required",
  message: "The Kernel browser has no page. Open one with browser_repl.",
};

function noTabControl(what: string, helper: string): CodedError {
  return new CodedError(
    "unsupported",
    `With --kernel, ${what} could act on the wrong tab: Kernel's tab ids do not name tabs that can be driven. In browser_repl, use ${helper}.`,
  );
}

function codeOf(errorText: string): ErrorCode | undefined {
  if (errorText.startsWith("input failed JSON Schema validation")) return "invalid_input";
  return errorText.startsWith("output failed JSON Schema validation") ? "invalid_output" : undefined;
}

const some = (warnings: Warning[]) => (warnings.length > 0 ? { warnings } : {});

/** A browser of Kernel's fleet, through its REST routes. */
export class KernelBrowser implements Browser {
  readonly #api: KernelApi;
  readonly #library: Attacher;
  readonly #log = new CallLog();
  /** By namespace, the tab that its last call by name went to. */
  readonly #lastTabs = new Map<string | undefined, number>();
  /** Kernel's results name neither tool nor tab, so those come from the latest listing. */
  #listed: Tool[] = [];
  #replId: string | undefined;

  constructor(settings: KernelSettings, home: Home) {
    this.#api = new KernelApi(settings);
    this.#library = new Attacher(this.#api, home);
  }

  readonly listTools: Browser["listTools"] = async ({ exclude_custom, tab_id, query = "", brief }, options) => {
    const live = await this.#liveTools(exclude_custom, options?.signal);
    const inTab = (live ?? []).filter(({ source }) => (tab_id ?? source.tab_id) === source.tab_id);
    const found = rank(inTab, query, ({ tool, source }) => ({
      site: `${source.custom?.namespace ?? ""} ${source.page_url.split("/")[2] ?? ""}`,
      name: tool.name,
      description: tool.description,
    }));
    const tools = brief ? found.map((each) => ({ ...each, tool: briefSpec(each.tool) })) : found;
    return { tools, pending_origins: [], ...some([...(live ? [] : [NO_PAGE]), ...this.#library.warnings]) };
  };

  readonly listTabs: Browser["listTabs"] = async (_request, options) => {
    const tabs = new Map<number, Tab>();
    for (const { source } of (await this.#liveTools(false, options?.signal)) ?? []) {
      const { tab_id, window_id, page_url: url, page_title: title } = source;
      const target_id = source.target_id ?? tabs.get(tab_id)?.target_id ?? "";
      tabs.set(tab_id, { tab_id, target_id, window_id, url, title, active: false, status: "complete", owned: true });
    }
    return { tabs: [...tabs.values()] };
  };

  readonly listCustomTools: Browser["listCustomTools"] = async (request, options) => {
    const { definitions, warnings } = await this.#library.definitions(options?.signal);
    const { tools, ...rest } = listDefinitions(definitions, request);
    return {
      tools: request.include_source ? await Promise.all(tools.map((each) => this.#library.withSource(each))) : tools,
      pending_origins: [],
      ...rest,
      ...some(warnings),
    };
  };

  readonly syncLibrary: Browser["syncLibrary"] = async ({ namespace }, options) => {
    await this.#library.attachNow((each) => each === (namespace ?? each));
    const { tools, pending_origins } = await this.listCustomTools({ namespace, limit: Infinity }, options);
    return { tools, pending_origins, ...some(this.#library.warnings) };
  };

  readonly setDevTools: Browser["setDevTools"] = async ({ files }) => {
    await this.#library.setDevFiles(files);
    const refused = this.#library.warnings.find(({ message }) =>
      files.some(({ namespace }) => message.startsWith(`${namespace} `)),
    );
    if (refused) throw new CodedError("invalid_tool", refused.message);
    return { pending_origins: [] };
  };

  readonly invoke: Browser["invoke"] = async (request, options) => {
    const { input = {}, timeout_sec = MAX_CALL_SEC } = request;
    if (request.url !== undefined) throw noTabControl("`url`", "gotoUrl(url), then call the tool without `url`");
    if (timeout_sec > MAX_CALL_SEC) {
      throw new CodedError("invalid_input", `Kernel allows a call ${MAX_CALL_SEC} s at most. Lower the timeout.`);
    }
    requireFittingInput(input);
    const tool_ref = request.tool_ref ?? (await this.#findByName(request, options?.signal));
    const tool = this.#listed.find((each) => each.tool_ref === tool_ref);
    const startedAt = Date.now();
    let result: Result;
    try {
      const reply = await this.#api.invoke({ tool_ref, input, timeout_sec: Math.ceil(timeout_sec) }, options?.signal);
      result = describeReply(reply, startedAt, tool);
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error;
      const lost = lostInvocation(error.message, startedAt, tool?.source.tab_id);
      result = { ...lost, invocation_id: error.invocationId ?? lost.invocation_id };
      this.#library.forget();
    }
    this.#log.add(result, input, startedAt, tool);
    return result;
  };

  readonly repl: Browser["repl"] = async ({ code, reset, timeout_sec = TIMING.cellSec, tab_id }, options) => {
    if (tab_id !== undefined) throw noTabControl("`tab_id`", "listTabs() and switchTab()");
    const run = (cell: { code: string; reset?: boolean }) =>
      this.#runCell(cell, Math.ceil(timeout_sec), options?.signal);
    if (reset) {
      // A reset drops the custom tools, so it goes alone and the cell finds them attached again.
      const result = await run({ code: "", reset });
      if (!result.success || code.trim() === "") return result;
    }
    await this.#library.ensure();
    return run({ code });
  };

  readonly getInvocation: Browser["getInvocation"] = async ({ invocation_id }) => this.#log.get(invocation_id);
  readonly listInvocations: Browser["listInvocations"] = async () => ({ invocations: this.#log.recent() });
  readonly openTab: Browser["openTab"] = () => Promise.reject(noTabControl("open_tab", "newTab(url)"));
  readonly navigateTab: Browser["navigateTab"] = () => Promise.reject(noTabControl("navigate_tab", "gotoUrl(url)"));
  readonly closeTab: Browser["closeTab"] = () => Promise.reject(noTabControl("close_tab", "closeTab()"));
  readonly journal: Browser["journal"] = () =>
    Promise.reject(
      new CodedError("unsupported", "Kernel's REPL keeps no journal. Use --cdp with the browser's CDP address."),
    );
  readonly checkTool: Browser["checkTool"] = () =>
    Promise.reject(
      new CodedError("unsupported", "Kernel's API cannot block writes. Use --cdp with the browser's CDP address."),
    );
  readonly requestTab: Browser["requestTab"] = () =>
    Promise.reject(new CodedError("unsupported", "A Kernel browser has no user's tab. Ask them for the address."));
  readonly showTab: Browser["showTab"] = () =>
    Promise.reject(
      new CodedError("unsupported", "A Kernel browser has no window here. Send the user to its live view."),
    );

  /** The dev layer ends with its process, here too. */
  async close(): Promise<void> {
    if (this.#library.hasDevFiles) await this.setDevTools({ files: [] }).catch(ignore);
  }

  async #liveTools(excludeCustom: boolean | undefined, signal?: AbortSignal): Promise<Tool[] | null> {
    await this.#library.ensure();
    const tools = await this.#api.tools(excludeCustom, signal);
    for (const { source } of tools ?? []) if (source.custom) source.custom.id = this.#library.ownId(source.custom.id);
    if (!excludeCustom) this.#listed = tools ?? [];
    else this.#listed = [...this.#listed.filter(({ source }) => source.custom), ...(tools ?? [])];
    return tools;
  }

  async #findByName({ tool: fullName = "", tab_id }: Request<"invoke">, signal?: AbortSignal): Promise<string> {
    const isMeant = ({ tool, source }: Tool) =>
      (tab_id ?? source.tab_id) === source.tab_id &&
      (`${source.custom?.namespace}/${tool.name}` === fullName || (tab_id !== undefined && tool.name === fullName));
    const look = async () => ((await this.#liveTools(false, signal)) ?? []).filter(isMeant);
    let found = await look();
    if (found.length === 0) {
      // Another client's reset may have dropped it.
      this.#library.forget();
      found = await look();
    }
    const tool =
      found.find(({ source }) => source.tab_id === this.#lastTabs.get(source.custom?.namespace)) ?? found.at(-1);
    if (tool) {
      this.#lastTabs.set(tool.source.custom?.namespace, tool.source.tab_id);
      return tool.tool_ref;
    }
    const known = (await this.#library.definitions(signal)).definitions.find(
      (each) => `${each.namespace}/${each.tool.name}` === fullName,
    );
    if (!known)
      throw new CodedError("tool_not_found", `No tool is called "${fullName}". See list_custom_tools and list_tools.`);
    throw new CodedError(
      "page_required",
      `${fullName} is live only on ${known.match.url_patterns.join(", ")}. Go there with gotoUrl(url) in browser_repl, then call it again.`,
    );
  }

  async #runCell(
    cell: { code: string; reset?: boolean },
    timeout_sec: number,
    signal?: AbortSignal,
  ): Promise<ReplResult> {
    const startedAt = Date.now();
    try {
      const result = await this.#api.repl({ ...cell, timeout_sec }, signal);
      const replaced = cell.reset || result.repl_terminated || result.repl_id !== (this.#replId ?? result.repl_id);
      this.#replId = result.repl_terminated ? undefined : result.repl_id;
      // If this fails, the next call tries again and reports why.
      if (replaced) await this.#library.attachNow(() => true).catch(ignore);
      return result;
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error;
      this.#library.forget();
      return lostCell(error.message, startedAt, this.#replId);
    }
  }
}

function describeReply(reply: Result, startedAt: number, tool: Tool | undefined): Result {
  const place = { tab_id: tool?.source.tab_id, tab_url: tool?.source.page_url };
  if (reply.status === "completed") return { ...reply, output: reply.output ?? null, ...place };
  if (reply.status !== "error") return { ...reply, ...place };
  const error_text = cutBytes(reply.error_text ?? "The tool failed without a message.", LIMITS.errorTextBytes);
  const code = codeOf(error_text);
  return {
    ...reply,
    error_text,
    code,
    input_schema: code === "invalid_input" ? tool?.tool.inputSchema : undefined,
    ...place,
    diagnostics: clientDiagnostics(error_text, startedAt, place.tab_id, place.tab_url),
  };
}
