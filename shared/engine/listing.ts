import type { Request } from "../protocol/browser.ts";
import { ignore, messageOf } from "../base/errors.ts";
import type { FrameReport } from "../protocol/frame.ts";
import type { DefinitionListing, Tool, ToolListing, Warning } from "../protocol/shapes.ts";
import { originPattern } from "../policy/grants.ts";
import { listDefinitions } from "../tools/listing.ts";
import { parseWebUrl } from "../tools/patterns.ts";
import { briefSpec, rank } from "../tools/search.ts";
import type { Client } from "./client.ts";
import type { Frame } from "./frames.ts";
import { grantedFrames, type LiveTool, liveTools, refOf } from "./live-tools.ts";
import { ANSWER_MS, currentTopFrame } from "./navigation.ts";
import type { DriverTab } from "./ports.ts";
import type { Services } from "./services.ts";
import { addressOf, viewOf } from "./tab-view.ts";
import { within } from "../base/waiting.ts";

const NO_SITE_TOOLS: Record<Exclude<FrameReport["webmcp"], "on">, string> = {
  off: "WebMCP is off in this browser",
  insecure: "This page is insecure (http), and WebMCP exists only on secure pages",
  forbidden: "This page's permissions policy forbids WebMCP",
  not_origin_keyed: "This page's Origin-Agent-Cluster header rules out WebMCP",
};

export function webmcpWarning({ driver }: Services, { webmcp, tabId }: Frame): Warning[] {
  if (!webmcp || webmcp === "on") return [];
  const message = `${NO_SITE_TOOLS[webmcp]}, so the site's own tools cannot be listed. Custom tools still work.`;
  if (webmcp === "off") return [{ code: "webmcp_off", message: `${message} ${driver.webmcpAdvice}` }];
  return [{ code: `webmcp_${webmcp}`, message, tab_id: tabId }];
}

/** Gives the reason if the frame could not be read. */
async function read(frame: Frame): Promise<string | undefined> {
  const busy = "is not answering; it may be busy or in an endless loop";
  if (frame.silentSince !== undefined && Date.now() - frame.silentSince > ANSWER_MS) return busy;
  const refreshed = frame.refresh().then(
    () => "",
    (error: unknown) => (frame.peer.closed ? "" : `could not be read: ${messageOf(error).slice(0, 200)}`),
  );
  return ((await within(refreshed, { ms: ANSWER_MS })) ?? busy) || undefined;
}

/** Brings the tab's frames up to date without waking it, and tells why its tools may be missing. */
export async function readTab(services: Services, tab: DriverTab): Promise<Warning[]> {
  const { access, debuggers, frames } = services;
  const warning = (code: string, what: string) => [{ code, message: `Tab ${tab.id} ${what}.`, tab_id: tab.id }];
  const url = parseWebUrl(addressOf(services, tab.id));
  if (!url || !access.granted(url.href)) return [];
  if (debuggers.crashed(tab.id)) return warning("tab_unreadable", "has crashed. navigate_tab loads it again");
  if (tab.asleep)
    return warning(`tab_${tab.asleep}`, `is ${tab.asleep}, and was not woken. navigate_tab loads it again`);
  const page = debuggers.connection(tab.id)?.page;
  if (page?.dialog) return warning("dialog_open", "has a dialog open; its tools are as last seen");
  if (page?.mainFrame()?.unreachableUrl) return warning("tab_unreadable", "shows an error page");
  if (frames.top(tab.id)?.url.origin !== url.origin && !(await currentTopFrame(services, tab.id))) {
    return warning("tab_unreadable", "could not be read: it is still loading, has crashed, or shows no web page");
  }
  const all = grantedFrames(services, tab.id);
  const problems = await Promise.all(all.map(read));
  const failed = problems.findIndex(Boolean);
  if (failed >= 0)
    return warning("tab_unreadable", `${all[failed]?.top ? "" : "has a frame that "}${problems[failed]}`);
  return all[0] ? webmcpWarning(services, all[0]) : [];
}

async function toolsOfTab(
  services: Services,
  client: Client,
  tab: DriverTab,
  request: Request<"listTools">,
): Promise<Tool[]> {
  const { access, driver } = services;
  if (tab.asleep || !access.granted(addressOf(services, tab.id))) return [];
  const live = liveTools(services, client, tab.id).filter(({ custom }) => !(custom && request.exclude_custom));
  if (live.length === 0) return [];
  const targetId = await driver.targetId(tab.id).catch(ignore);
  const page = {
    window_id: tab.windowId,
    tab_id: tab.id,
    page_title: viewOf(services, access.rights, tab.id).title,
    page_url: services.frames.top(tab.id)?.address ?? "",
    target_id: targetId ?? undefined,
  };
  return live.map((tool: LiveTool) => ({
    tool_ref: refOf(tool),
    tool: request.brief ? briefSpec(tool.spec) : tool.spec,
    source: {
      ...page,
      frame: tool.frame.top ? null : { frame_id: tool.frame.id, url: tool.frame.address },
      custom: tool.custom && { id: tool.id, namespace: tool.custom.file.namespace },
    },
  }));
}

export function pendingOrigins({ access, ownership }: Services, client: Client, also: DriverTab[] = []): string[] {
  const agents = ownership.visibleTo(client).filter((tab) => ["own", "free"].includes(ownership.relation(client, tab)));
  return access.pendingOrigins([...also, ...agents]);
}

/** An embedded frame's tools need its own grant, which only the debugger's view of the tab can point out. */
function ungrantedFrames({ access, debuggers }: Services, tab: DriverTab): Warning[] {
  const frames = [...(debuggers.connection(tab.id)?.page.frames.values() ?? [])];
  const urls = frames.flatMap(({ url, parentId }) => (parentId && parseWebUrl(url)) || []);
  const origins = new Set(urls.filter((url) => !access.granted(url.href)).map(originPattern));
  if (origins.size === 0 || !access.granted(tab.url)) return [];
  const message = `Tab ${tab.id} has frames that are not granted, so any tools there are not listed: ${[...origins].slice(0, 5).join(", ")}`;
  return [{ code: "frame_not_granted", message, tab_id: tab.id }];
}

export async function listTools(
  services: Services,
  client: Client,
  request: Request<"listTools">,
): Promise<ToolListing> {
  const { driver, ownership } = services;
  const only = request.tab_id === undefined ? undefined : [ownership.require(client, request.tab_id)];
  const parts = await Promise.all(
    (only ?? ownership.visibleTo(client)).map(async (listed) => {
      const warnings = [...(await readTab(services, listed)), ...(only ? ungrantedFrames(services, listed) : [])];
      const tab = driver.tabs.get(listed.id);
      return { warnings, tools: tab ? await toolsOfTab(services, client, tab, request) : [] };
    }),
  );
  const tools = rank(
    parts.flatMap((part) => part.tools),
    request.query ?? "",
    ({ tool, source }) => ({
      ...tool,
      site: `${parseWebUrl(source.frame?.url ?? source.page_url)?.host} ${source.custom?.namespace ?? ""}`,
    }),
  );
  const warnings = [
    ...new Map(parts.flatMap((part) => part.warnings).map((each) => [`${each.tab_id} ${each.code}`, each])).values(),
  ];
  // With nothing to show, the user's own tabs that lack a grant are the likely reason.
  const unexplained = only ?? (tools.length === 0 ? ownership.visibleTo(client) : []);
  return {
    tools,
    pending_origins: pendingOrigins(services, client, unexplained),
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}

export async function listCustomTools(
  services: Services,
  client: Client,
  request: Request<"listCustomTools">,
): Promise<DefinitionListing> {
  const { catalog } = services;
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
  return { ...listing, pending_origins: pendingOrigins(services, client), warnings };
}
