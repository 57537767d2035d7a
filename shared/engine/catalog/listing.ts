import { ignore, messageOf } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { sleep, within } from "../../base/waiting.ts";
import { originPattern } from "../../policy/grants.ts";
import type { Request } from "../../protocol/browser.ts";
import type { FrameReport } from "../../protocol/page/frame.ts";
import type { DefinitionListing, Tool, ToolListing, Warning } from "../../protocol/shapes.ts";
import { listDefinitions } from "../../tools/listing.ts";
import { parseWebUrl } from "../../tools/patterns.ts";
import { briefSpec, rank } from "../../tools/search.ts";
import type { Client } from "../client.ts";
import type { Document } from "../tab/document.ts";
import type { Ownership } from "../tab/ownership.ts";
import type { Tab } from "../tab/tab.ts";
import { viewOf } from "../tab/view.ts";
import type { Access } from "../user/access.ts";
import { type LiveTools, refOf } from "./live-tools.ts";

const NO_SITE_TOOLS: Record<Exclude<FrameReport["webmcp"], "on">, string> = {
  off: "WebMCP is off in this browser",
  insecure: "This page is insecure (http), and WebMCP exists only on secure pages",
  forbidden: "This page's permissions policy forbids WebMCP",
  not_origin_keyed: "This page's Origin-Agent-Cluster header rules out WebMCP",
};

/** Why some of the site's own tools may be missing. */
export function webmcpWarning({ id, documents, driver }: Tab): Warning[] {
  return documents.flatMap(({ api, top }) => {
    const warning = (code: string, message: string) => ({ code, message, tab_id: id });
    const missing = (why: string) => `${why}, so the site's own tools cannot be listed. Custom tools still work.`;
    if (!api) return [];
    if (api.unreadable !== undefined) {
      const why = `This page's WebMCP API has a shape that this version cannot read (${api.unreadable.slice(0, 200)})`;
      return warning("webmcp_unreadable", `${missing(why)} Update xwebmcp, or use browser_repl.`);
    }
    if (api.waitMs !== undefined)
      return warning("tools_pending", "This page is still registering its tools, so more may come. List them again.");
    if (api.webmcp === "off") {
      const advice = top ? "Load the page again, and we supply the API." : driver.webmcpAdvice;
      const why = `${NO_SITE_TOOLS.off}, and ${top ? "this page loaded before we could run in it" : "a frame needs it"}`;
      return warning("webmcp_off", `${missing(why)} ${advice}`);
    }
    return top && api.webmcp !== "on" ? warning(`webmcp_${api.webmcp}`, missing(NO_SITE_TOOLS[api.webmcp])) : [];
  });
}

/** Gives the reason if the document could not be read. */
async function read(document: Document): Promise<string | undefined> {
  const busy = "is not answering; it may be busy or in an endless loop";
  if (document.silentSince !== undefined && Date.now() - document.silentSince > TIMING.answerMs) return busy;
  const refreshed = document.refresh().then(
    () => "",
    (error: unknown) => (document.peer.closed ? "" : `could not be read: ${messageOf(error).slice(0, 200)}`),
  );
  return ((await within(refreshed, { ms: TIMING.answerMs })) ?? busy) || undefined;
}

async function readWhenRegistered(document: Document): Promise<string | undefined> {
  const deadline = Date.now() + TIMING.registeringMs;
  for (;;) {
    const problem = await read(document);
    if (problem || !document.registering || Date.now() >= deadline) return problem;
    await sleep(TIMING.registeringPollMs);
  }
}

/** Answers what tools there are, and why some may be missing. */
export class Listing {
  readonly #live: LiveTools;
  readonly #ownership: Ownership;
  readonly #access: Access;

  constructor(live: LiveTools, ownership: Ownership, access: Access) {
    this.#live = live;
    this.#ownership = ownership;
    this.#access = access;
  }

  /** Brings the tab's documents up to date without waking it, and tells why its tools may be missing. */
  async readTab(tab: Tab): Promise<Warning[]> {
    const warning = (code: string, what: string) => [{ code, message: `Tab ${tab.id} ${what}.`, tab_id: tab.id }];
    const url = parseWebUrl(tab.address);
    const { asleep } = tab.info;
    if (!url || !this.#access.granted(url.href)) return [];
    if (tab.debugger.crashed) return warning("tab_unreadable", "has crashed. navigate_tab loads it again");
    if (asleep) return warning(`tab_${asleep}`, `is ${asleep}, and was not woken. navigate_tab loads it again`);
    if (tab.page?.dialog) return warning("dialog_open", "has a dialog open; its tools are as last seen");
    if (tab.showsErrorPage) return warning("tab_unreadable", "shows an error page");
    if (tab.top?.url.origin !== url.origin && !(await tab.currentDocument()))
      return warning("tab_unreadable", "could not be read: it is still loading, has crashed, or shows no web page");
    const all = this.#live.grantedDocuments(tab);
    const problems = await Promise.all(all.map(readWhenRegistered));
    const failed = problems.findIndex(Boolean);
    if (failed >= 0)
      return warning("tab_unreadable", `${all[failed]?.top ? "" : "has a frame that "}${problems[failed]}`);
    return all.length > 0 ? webmcpWarning(tab) : [];
  }

  pendingOrigins(client: Client, also: Tab[] = []): string[] {
    const agents = this.#ownership.tabs.all().filter((tab) => this.#ownership.isFor(client, tab));
    const ofTabs = this.#access.pendingOrigins([...also, ...agents].map(({ info }) => info.url));
    return [...new Set([...ofTabs, ...this.#live.catalog.missingOrigins(this.#access.rights.grants)])];
  }

  async tools(client: Client, request: Request<"listTools">): Promise<ToolListing> {
    const only = request.tab_id === undefined ? undefined : [this.#ownership.require(client, request.tab_id)];
    const tabs = only ?? this.#ownership.visibleTo(client);
    const parts = await Promise.all(
      tabs.map(async (tab) => ({
        warnings: [...(await this.readTab(tab)), ...(only ? this.#ungrantedFrames(tab) : [])],
        tools: await this.#toolsOf(tab, client, request),
      })),
    );
    const tools = rank(
      parts.flatMap((part) => part.tools),
      request.query ?? "",
      ({ tool, source }) => ({
        ...tool,
        site: `${parseWebUrl(source.frame?.url ?? source.page_url)?.host} ${source.custom?.namespace ?? ""}`,
      }),
    );
    const warnings = new Map(
      parts.flatMap((part) => part.warnings).map((each) => [`${each.tab_id} ${each.code}`, each]),
    );
    return {
      tools,
      // With nothing to show, the user's own tabs that lack a grant are the likely reason.
      pending_origins: this.pendingOrigins(client, only || tools.length === 0 ? tabs : []),
      warnings: warnings.size > 0 ? [...warnings.values()] : undefined,
    };
  }

  async customTools(client: Client, request: Request<"listCustomTools">): Promise<DefinitionListing> {
    const { catalog } = this.#live;
    const byId = new Map(catalog.all(client).map((tool) => [tool.entry.id, tool]));
    const listing = listDefinitions(
      [...byId.values()].map((tool) => tool.definition),
      request,
    );
    for (const definition of request.include_source ? listing.tools : []) {
      const tool = byId.get(definition.id);
      if (tool && !tool.repl) Object.assign(definition, { file: tool.file.file, source: await catalog.sourceOf(tool) });
    }
    const warnings = catalog.warnings.length > 0 ? catalog.warnings : undefined;
    return { ...listing, pending_origins: this.pendingOrigins(client), warnings };
  }

  async #toolsOf(tab: Tab, client: Client, request: Request<"listTools">): Promise<Tool[]> {
    if (tab.info.asleep || !this.#access.granted(tab.address)) return [];
    const live = this.#live.in(tab, client).filter(({ custom }) => !(custom && request.exclude_custom));
    if (live.length === 0) return [];
    const page = {
      window_id: tab.info.windowId,
      tab_id: tab.id,
      page_title: viewOf(this.#access.rights, tab).title,
      page_url: tab.top?.address ?? "",
      target_id: (await tab.targetId().catch(ignore)) ?? undefined,
    };
    return live.map((tool) => ({
      tool_ref: refOf(tool),
      tool: request.brief ? briefSpec(tool.spec) : tool.spec,
      source: {
        ...page,
        frame: tool.document.top ? null : { frame_id: tool.document.id, url: tool.document.address },
        custom: tool.custom && { id: tool.id, namespace: tool.custom.file.namespace },
      },
    }));
  }

  /** An embedded frame's tools need its own grant, which only the debugger's view of the tab can point out. */
  #ungrantedFrames({ id, page, address }: Tab): Warning[] {
    const urls = [...(page?.frames.values() ?? [])].flatMap(
      ({ url, parentId }) => (parentId && parseWebUrl(url)) || [],
    );
    const origins = new Set(urls.filter((url) => !this.#access.granted(url.href)).map(originPattern));
    if (origins.size === 0 || !this.#access.granted(address)) return [];
    const message = `Tab ${id} has frames that are not granted, so any tools there are not listed: ${[...origins].slice(0, 5).join(", ")}`;
    return [{ code: "frame_not_granted", message, tab_id: id }];
  }
}
