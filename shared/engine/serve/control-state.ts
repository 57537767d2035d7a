import { ALL_SITES } from "../../base/product.ts";
import { originPattern } from "../../policy/grants.ts";
import type { Ask, ControlState, NamespaceSites, TabOffer } from "../../protocol/control.ts";
import { registrableDomain } from "../../tools/domains.ts";
import { parseWebUrl } from "../../tools/patterns.ts";
import type { Calls } from "../call/pipeline.ts";
import type { CustomTool } from "../catalog/custom-tool.ts";
import type { Listing } from "../catalog/listing.ts";
import type { LiveTools } from "../catalog/live-tools.ts";
import type { Ownership } from "../tab/ownership.ts";
import type { Access } from "../user/access.ts";
import type { CallLog } from "../user/log.ts";
import type { Questions } from "../user/questions.ts";
import type { Settings } from "../user/settings.ts";
import type { ToolHealth } from "../user/tool-health.ts";
import { activityOf } from "./activity.ts";

/** The parts that the user sees and steers. */
export interface Controls {
  access: Access;
  calls: Calls;
  health: ToolHealth;
  listing: Listing;
  live: LiveTools;
  log: CallLog;
  ownership: Ownership;
  questions: Questions;
  settings: Settings;
}

function namespacesOf({ access, live: { catalog } }: Controls): NamespaceSites[] {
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

export function asksOf({ questions }: Controls): Ask[] {
  return (["runaway", "file", "tab", "popup"] as const).flatMap((kind) => questions.ofKind(kind));
}

export function controlState(controls: Controls): Omit<ControlState, "bridge" | "version" | "lastClient"> {
  const { access, calls, live, log, ownership, questions, settings } = controls;
  const { profile, paused, askSites, remembered } = settings.values;
  return {
    profile,
    webmcp: ownership.tabs.webmcp(),
    paused,
    clients: [...ownership.clients].map(({ name }) => name),
    agentTabs: ownership.agentTabs().map(({ id, info }) => ({ id, lent: info.lent ?? false })),
    grants: access.grants,
    allSitesGranted: ALL_SITES.every((origin) => access.rights.grants.include(origin)),
    toolOrigins: live.catalog.missingOrigins(access.rights.grants),
    requests: access.requests(),
    namespaces: namespacesOf(controls),
    libraryWarnings: live.catalog.warnings,
    askSites,
    remembered,
    approvals: questions.ofKind("approval"),
    handovers: questions.ofKind("handover"),
    asks: asksOf(controls),
    activity: activityOf(calls, log),
  };
}

/** What the toolbar badge shows; cheap enough to ask after every change. */
export function attention({ access, calls, questions, settings }: Controls) {
  return {
    paused: settings.values.paused,
    waiting: questions.all().filter(({ kind }) => kind !== "site").length + access.requests().length,
    running: calls.open.size > 0,
  };
}

export async function describeTab(controls: Controls, tabId: number): Promise<TabOffer> {
  const { access, listing, ownership } = controls;
  const tab = ownership.tabs.get(tabId);
  const url = parseWebUrl(tab?.info.url ?? "");
  if (!tab || !url) return { site: null, live: [], notLive: [], warnings: [] };
  const granted = access.granted(url.href);
  const domain = registrableDomain(url.hostname);
  const warnings = await listing.readTab(tab);
  const live = granted ? controls.live.in(tab, null) : [];
  const reason = (tool: CustomTool) => {
    if (!tool.matches(url)) return `Works on ${tool.entry.match.url_patterns.join(", ")}`;
    if (!granted) return "Access to this site is not granted";
    return tab.top ? "The page has just changed" : "This page could not be read; reload it";
  };
  const forSite = controls.live.catalog.all(null).filter((tool) => tool.sites.includes(domain) || tool.matches(url));
  return {
    site: { origin: originPattern(url), host: url.host, domain, granted },
    live: live.map(({ spec: { name, description }, custom }) => ({
      name,
      description,
      namespace: custom?.file.namespace,
      kind: custom?.entry.kind ?? "site",
      failedStep: custom && controls.health.failedStep(custom.entry.id),
    })),
    notLive: forSite
      .filter((tool) => !live.some(({ custom }) => custom === tool))
      .map((tool) => ({ name: tool.entry.tool.name, namespace: tool.file.namespace, reason: reason(tool) })),
    warnings,
  };
}
