import type { ControlState, NamespaceSites, TabOffer } from "../protocol/control.ts";
import { ALL_SITES } from "../base/product.ts";
import { cutChars } from "../base/text.ts";
import { originPattern } from "../policy/grants.ts";
import { registrableDomain } from "../tools/domains.ts";
import { parseWebUrl } from "../tools/patterns.ts";
import type { CustomTool } from "./catalog.ts";
import { readTab } from "./listing.ts";
import { liveTools } from "./live-tools.ts";
import type { Services } from "./services.ts";

const SHOWN_ACTIVITY = 50;
const SHOWN_ERROR_CHARS = 500;

function namespacesOf({ access, catalog }: Services): NamespaceSites[] {
  const byNamespace = new Map<string, CustomTool[]>();
  for (const tool of catalog.all(null)) {
    const tools = byNamespace.get(tool.file.namespace) ?? [];
    tools.push(tool);
    byNamespace.set(tool.file.namespace, tools);
  }
  // An allowance outlasts the tools of a REPL or of --dev, and must stay where it can be revoked.
  for (const namespace of access.allowedNamespaces()) if (!byNamespace.has(namespace)) byNamespace.set(namespace, []);
  return [...byNamespace].map(([namespace, tools]) => ({
    namespace,
    toolCount: tools.length,
    own: [...new Set(tools.flatMap((tool) => tool.sites))],
    allowed: access.allowedFor(namespace),
  }));
}

export function controlState(services: Services): Omit<ControlState, "bridge" | "version"> {
  const { access, catalog, driver, frames, log, ownership, supervisor } = services;
  const { profile, paused, askSites, remembered } = supervisor.settings.values;
  const agentTabs = ownership.agentTabs();
  const recent = log
    .recent()
    .filter(({ invocation }, index) => index < SHOWN_ACTIVITY || invocation.status === "running");
  return {
    profile,
    webmcp: frames.webmcp(),
    paused,
    clients: [...ownership.clients].map(({ name }) => name),
    agentTabCount: agentTabs.length,
    grants: [...driver.grants],
    allSitesGranted: ALL_SITES.every((origin) => access.rights.grants.include(origin)),
    toolOrigins: access.toolOrigins(),
    requests: access.requests(agentTabs),
    namespaces: namespacesOf(services),
    libraryWarnings: catalog.warnings,
    askSites,
    remembered,
    approvals: [...supervisor.approvals.values()].map(({ answer: _answer, ...shown }) => shown),
    handovers: [...supervisor.handovers.values()].map(({ done: _done, ...shown }) => shown),
    activity: recent.map(({ clientName, site, invocation }) => ({
      id: invocation.invocation_id,
      client: clientName,
      tool: invocation.tool,
      site,
      status: invocation.status,
      startedAt: Date.parse(invocation.started_at),
      durationMs: invocation.duration_ms,
      errorText: invocation.error_text && cutChars(invocation.error_text, SHOWN_ERROR_CHARS),
    })),
  };
}

/** What the toolbar badge shows; cheap enough to ask after every change. */
export function attention({ access, log, ownership, supervisor }: Services) {
  const questions = supervisor.approvals.size + supervisor.handovers.size;
  return {
    paused: supervisor.settings.values.paused,
    waiting: questions + access.requests(ownership.agentTabs()).length,
    running: log.recent().some(({ invocation }) => invocation.status === "running"),
  };
}

export async function describeTab(services: Services, tabId: number): Promise<TabOffer> {
  const { access, catalog, driver, frames } = services;
  const tab = driver.tabs.get(tabId);
  const url = parseWebUrl(tab?.url ?? "");
  if (!tab || !url) return { site: null, live: [], notLive: [], warnings: [] };
  const granted = access.granted(url.href);
  const domain = registrableDomain(url.hostname);
  const warnings = await readTab(services, tab);
  const live = granted ? liveTools(services, null, tabId) : [];
  const reason = (tool: CustomTool) => {
    if (!tool.matches(url)) return `Works on ${tool.entry.match.url_patterns.join(", ")}`;
    if (!granted) return "Access to this site is not granted";
    return frames.top(tabId) ? "The page has just changed" : "This page could not be read; reload it";
  };
  const forSite = catalog.all(null).filter((tool) => tool.sites.includes(domain) || tool.matches(url));
  return {
    site: { origin: originPattern(url), host: url.host, domain, granted },
    live: live.map(({ spec: { name, description }, custom }) => ({
      name,
      description,
      namespace: custom?.file.namespace,
      kind: custom?.entry.kind ?? "site",
    })),
    notLive: forSite
      .filter((tool) => !live.some(({ custom }) => custom === tool))
      .map((tool) => ({ name: tool.entry.tool.name, namespace: tool.file.namespace, reason: reason(tool) })),
    warnings,
  };
}
